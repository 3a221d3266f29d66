package io.orderflow.engine.state;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import io.orderflow.common.message.Json;
import java.io.ByteArrayOutputStream;
import java.util.List;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamWriteConstraints;
import tools.jackson.databind.JsonNode;
import tools.jackson.dataformat.cbor.CBORFactory;
import tools.jackson.dataformat.cbor.CBORMapper;
import tools.jackson.dataformat.cbor.CBORWriteFeature;

/** Encodes stored values and internal messages as one format version byte followed by CBOR. */
public final class StateCodec {
  /**
   * Disables Jackson's limits: sizes are validated before a write, and stored data must always be
   * readable.
   */
  private static final int NO_LIMIT = Integer.MAX_VALUE;

  private final CBORMapper mapper;
  private final ActiveFormat format;

  /**
   * Creates a codec. {@code subtypes} are the named implementations of interfaces that cannot
   * declare their own subtypes.
   */
  public StateCodec(List<Class<?>> subtypes) {
    this.format = new ActiveFormat(StoredFormat.CURRENT, 1);
    CBORFactory factory =
        CBORFactory.builder()
            .streamReadConstraints(
                StreamReadConstraints.builder()
                    .maxNestingDepth(NO_LIMIT)
                    .maxNameLength(NO_LIMIT)
                    .maxNumberLength(NO_LIMIT)
                    .build())
            .streamWriteConstraints(
                StreamWriteConstraints.builder().maxNestingDepth(NO_LIMIT).build())
            .enable(CBORWriteFeature.LENIENT_UTF_ENCODING)
            .build();
    this.mapper =
        Json.configureMapper(CBORMapper.builder(factory))
            .changeDefaultVisibility(visibility ->
                visibility
                    .withVisibility(PropertyAccessor.FIELD, JsonAutoDetect.Visibility.ANY)
                    .withVisibility(PropertyAccessor.IS_GETTER, JsonAutoDetect.Visibility.NONE))
            .registerSubtypes(subtypes)
            .build();
  }

  private StateCodec(CBORMapper mapper, ActiveFormat format) {
    this.mapper = mapper;
    this.format = format;
  }

  /** Returns a codec for one partition, which writes in {@code partitionFormat}. */
  public StateCodec withFormat(ActiveFormat partitionFormat) {
    return new StateCodec(mapper, partitionFormat);
  }

  /** Encodes {@code value}, or throws {@link InactiveFormatException}. */
  public byte[] encode(Object value) {
    var bytes = new ByteArrayOutputStream(1);
    bytes.write(format.getNumber());
    mapper.writeValue(bytes, value);
    byte[] encoded = bytes.toByteArray();
    if (!format.isNewest()) {
      checkNames(encoded);
    }
    return encoded;
  }

  /** Concatenates {@code encodedValues} after a single format version byte. */
  public byte[] concatenateValues(List<byte[]> encodedValues) {
    var bytes =
        new ByteArrayOutputStream(
            encodedValues.stream().mapToInt(encodedValue -> encodedValue.length).sum());
    bytes.write(format.getNumber());
    encodedValues.forEach(value -> bytes.write(value, 1, value.length - 1));
    return bytes.toByteArray();
  }

  public <T> T decode(byte[] bytes, Class<T> type) {
    format.acceptFormat(bytes[0]);
    return mapper.readValue(bytes, 1, bytes.length - 1, type);
  }

  /** Decodes the output of {@link #concatenateValues}. */
  public <T> List<T> decodeAll(byte[] bytes, Class<T> type) {
    format.acceptFormat(bytes[0]);
    try (JsonParser parser = mapper.createParser(bytes, 1, bytes.length - 1)) {
      return mapper.readValues(parser, type).readAll();
    }
  }

  /**
   * Splits what {@link #concatenateValues} made into encoded values, without binding them to types.
   */
  public List<byte[]> split(byte[] bytes) {
    return decodeAll(bytes, JsonNode.class).stream().map(this::encode).toList();
  }

  /**
   * Throws if {@code bytes} contain a name that an instance of the previous release cannot read.
   */
  private void checkNames(byte[] bytes) {
    try (JsonParser parser = mapper.createParser(bytes, 1, bytes.length - 1)) {
      for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
        boolean isName = token == JsonToken.PROPERTY_NAME || token == JsonToken.VALUE_STRING;
        // A variable with the same text is deferred too, which costs only time.
        if (isName && format.isInactiveName(parser.getString())) {
          throw new InactiveFormatException(parser.getString());
        }
      }
    }
  }
}
