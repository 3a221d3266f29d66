package io.orderflow.engine.workflow.expression;

import static java.util.Objects.requireNonNull;

import dev.cel.common.CelAbstractSyntaxTree;
import dev.cel.common.CelOptions;
import dev.cel.common.CelValidationException;
import dev.cel.common.ast.CelConstant;
import dev.cel.common.ast.CelExpr;
import dev.cel.parser.CelParser;
import dev.cel.parser.CelParserFactory;
import io.orderflow.common.message.Json;
import io.orderflow.common.message.Strings;
import io.orderflow.engine.workflow.Expression;
import io.orderflow.engine.workflow.VariablePath;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.BooleanNode;
import tools.jackson.databind.node.NullNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.node.StringNode;

/**
 * Compiles the syntax tree of one CEL expression to {@link ExpressionNode}s, and collects the
 * variable paths that it reads.
 */
final class CelCompiler {
  /**
   * Does not expand macros. They stay calls, which {@link ComprehensionCompiler} evaluates in
   * linear time.
   */
  private static final CelParser PARSER =
      CelParserFactory.standardCelParserBuilder()
          .setOptions(
              CelOptions.current()
                  .enablePrattParser(true)
                  .enableOptionalSyntax(true)
                  .enableQuotedIdentifierSyntax(true)
                  .enableReservedIds(false)
                  .retainRepeatedUnaryOperators(true)
                  .maxParseRecursionDepth(100)
                  .build())
          .build();

  private static final Pattern DECIMAL_LITERAL = Pattern.compile("\\d*\\.?\\d+([eE][-+]?\\d+)?");
  private static final Set<String> NAMESPACES = Set.of("math", "lists");

  private final String source;
  private final Map<Long, Integer> offsetsByNodeId;
  private final List<VariablePath> referencedPaths = new ArrayList<>();
  private final List<String> iterationVariables = new ArrayList<>();
  private int nodeCount;

  private CelCompiler(String source, CelAbstractSyntaxTree tree) {
    this.source = source;
    this.offsetsByNodeId = tree.getSource().getPositionsMap();
  }

  static Expression compile(String source) {
    CelAbstractSyntaxTree tree = parseSyntaxTree(source);
    var compiler = new CelCompiler(source, tree);
    try {
      return switch (compiler.compileNode(tree.getExpr())) {
        case ExpressionNode.Literal literal -> new ConstantExpression(source, literal.value());
        case ExpressionNode.VariableReference variable ->
            new PathExpression(source, variable.path());
        case ExpressionNode root ->
            new ComputedExpression(source, Set.copyOf(compiler.referencedPaths), root);
      };
    } catch (EvaluationException exception) {
      throw new InvalidExpressionException(source, exception.getReason());
    }
  }

  private static CelAbstractSyntaxTree parseSyntaxTree(String source) {
    if (source.isEmpty()) {
      throw new InvalidExpressionException(source, "it is empty.");
    }
    try {
      return PARSER.parse(source).getAst();
    } catch (CelValidationException e) {
      throw new InvalidExpressionException(
          source, SyntaxErrorFormatter.formatSyntaxError(source, e.getErrors().get(0)));
    }
  }

  private ExpressionNode compileNode(CelExpr expr) {
    nodeCount++;
    return switch (expr.getKind()) {
      case CONSTANT -> new ExpressionNode.Literal(convertConstant(expr));
      case IDENT -> compileIdentifier(expr.ident().name());
      case SELECT ->
          compileMemberAccess(expr.select().operand(), createStringLiteral(expr.select().field()));
      case CALL -> compileCall(expr.call());
      case LIST -> compileList(expr.list());
      case MAP -> compileObject(expr.map());
      default ->
          throw new EvaluationException(
              "an object is written {'name': value}, with no type before it.");
    };
  }

  private List<ExpressionNode> compileNodes(List<CelExpr> exprs) {
    return exprs.stream().map(this::compileNode).toList();
  }

  private static ExpressionNode createStringLiteral(String text) {
    return new ExpressionNode.Literal(StringNode.valueOf(text));
  }

  private JsonNode convertConstant(CelExpr expr) {
    CelConstant constant = expr.constant();
    return switch (constant.getKind()) {
      case NULL_VALUE -> NullNode.getInstance();
      case BOOLEAN_VALUE -> BooleanNode.valueOf(constant.booleanValue());
      case STRING_VALUE -> StringNode.valueOf(constant.stringValue());
      case INT64_VALUE -> DecimalArithmetic.of(constant.int64Value());
      case UINT64_VALUE -> DecimalArithmetic.parseNumber(constant.uint64Value().toString());
      case DOUBLE_VALUE ->
          DecimalArithmetic.parseNumber(
              (Math.copySign(1, constant.doubleValue()) < 0 ? "-" : "") + findLiteralDigits(expr));
      default -> throw new EvaluationException("JSON has no bytes. Use text.");
    };
  }

  /**
   * Returns the digits of {@code number} from the source, because the parser has rounded it to a
   * double.
   */
  private String findLiteralDigits(CelExpr number) {
    Matcher matcher = DECIMAL_LITERAL.matcher(source);
    if (!matcher.find(
        source.offsetByCodePoints(0, requireNonNull(offsetsByNodeId.get(number.id()))))) {
      throw new IllegalStateException(
          "No numeric literal at offset " + offsetsByNodeId.get(number.id()) + " of " + source);
    }
    return matcher.group();
  }

  private ExpressionNode compileIdentifier(String name) {
    int depth = iterationVariables.lastIndexOf(name);
    if (depth >= 0) {
      return context -> context.getIterationValue(depth);
    }
    return createVariableReference(VariablePath.of(name));
  }

  private ExpressionNode createVariableReference(VariablePath path) {
    referencedPaths.add(path);
    return new ExpressionNode.VariableReference(path);
  }

  private ExpressionNode compileMemberAccess(CelExpr container, ExpressionNode key) {
    ExpressionNode containerNode = compileNode(container);
    if (containerNode instanceof ExpressionNode.VariableReference variable
        && key instanceof ExpressionNode.Literal keyLiteral
        && keyLiteral.value().isString()) {
      // Replace the path that was just recorded for the container with the path of its field.
      referencedPaths.removeLast();
      return createVariableReference(variable.path().appendField(keyLiteral.value().stringValue()));
    }
    return new ExpressionNode.MemberAccess(containerNode, key);
  }

  private ExpressionNode compileList(CelExpr.CelList list) {
    rejectOptionalEntries(!list.optionalIndices().isEmpty());
    List<ExpressionNode> elements = compileNodes(list.elements());
    return context ->
        JsonValues.createList(elements.stream().map(element -> element.evaluate(context)));
  }

  private ExpressionNode compileObject(CelExpr.CelMap map) {
    rejectOptionalEntries(map.entries().stream().anyMatch(CelExpr.CelMap.Entry::optionalEntry));
    List<ExpressionNode> keys =
        map.entries().stream().map(entry -> compileNode(entry.key())).toList();
    List<ExpressionNode> values =
        map.entries().stream().map(entry -> compileNode(entry.value())).toList();
    return context -> {
      ObjectNode object = Json.createObject();
      for (int i = 0; i < keys.size(); i++) {
        String key = JsonValues.toFieldName(keys.get(i).evaluate(context), context);
        if (object.replace(key, values.get(i).evaluate(context)) != null) {
          throw new EvaluationException("the field " + Strings.quote(key) + " is given twice");
        }
      }
      return object;
    };
  }

  private static void rejectOptionalEntries(boolean hasOptionalEntries) {
    if (hasOptionalEntries) {
      throw new EvaluationException(
          "an entry cannot be marked with '?'. Use orValue() or filter().");
    }
  }

  private ExpressionNode compileCall(CelExpr.CelCall call) {
    String name = call.function();
    var args = new ArrayList<>(call.args());
    CelExpr target = call.target().orElse(null);
    if (target != null && NAMESPACES.contains(target.identOrDefault().name())) {
      String qualifiedName = target.ident().name() + "." + name;
      if (FunctionRegistry.isDefined(qualifiedName)) {
        return FunctionRegistry.compileCall(qualifiedName, compileNodes(args));
      }
    }
    if (target != null) {
      args.add(0, target);
    }
    if (ComprehensionCompiler.MACRO_NAMES.contains(name)) {
      return compileMacro(name, args);
    }
    return switch (name) {
      case "_[_]", "_[?_]", "_?._" -> compileMemberAccess(args.get(0), compileNode(args.get(1)));
      case "_==_", "_!=_" ->
          Operators.compileOperator(name, compileEqualityOperands(args.get(0), args.get(1)));
      default ->
          Operators.isDefined(name)
              ? Operators.compileOperator(name, compileNodes(args))
              : FunctionRegistry.compileCall(name, compileNodes(args));
    };
  }

  /**
   * Compiles both operands. In {@code type(x) == string}, the right operand is a type name, not a
   * variable.
   */
  private List<ExpressionNode> compileEqualityOperands(CelExpr left, CelExpr right) {
    String identifier = right.identOrDefault().name();
    boolean isTypeName =
        left.callOrDefault().function().equals("type")
            && JsonValues.TYPE_NAMES.contains(identifier);
    return List.of(
        compileNode(left), isTypeName ? createStringLiteral(identifier) : compileNode(right));
  }

  private ExpressionNode compileMacro(String name, List<CelExpr> args) {
    boolean isValidArgumentCount = args.size() == 3 || (args.size() == 4 && name.equals("map"));
    if (!isValidArgumentCount || args.get(1).getKind() != CelExpr.ExprKind.Kind.IDENT) {
      throw new EvaluationException("write it as list.%s(item, expression).".formatted(name));
    }
    ExpressionNode collection = compileNode(args.get(0));
    int depth = iterationVariables.size();
    int initialNodeCount = nodeCount;
    iterationVariables.add(args.get(1).ident().name());
    List<ExpressionNode> body = compileNodes(args.subList(2, args.size()));
    iterationVariables.remove(depth);
    return new ComprehensionCompiler(collection, depth, nodeCount - initialNodeCount)
        .compileMacro(name, body);
  }
}
