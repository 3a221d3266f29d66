package io.orderflow.common.text;

import io.orderflow.common.message.Strings;
import java.util.Collection;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;

/** Suggests corrections for misspelled words. */
public final class SpellingSuggester {
  private static final int MAX_LISTED_WORDS = 30;
  private static final int MAX_WORD_LENGTH = 64;

  private SpellingSuggester() {}

  /**
   * Returns the candidate closest to {@code word}, if the edit distance is at most about a third of
   * the word's length.
   */
  public static Optional<String> findClosestMatch(String word, Collection<String> candidates) {
    return word.length() > MAX_WORD_LENGTH
        ? Optional.empty()
        : findClosestMatch(word, candidates, Math.max(1, (word.length() + 1) / 3));
  }

  /**
   * Returns the first candidate with the smallest case-insensitive edit distance to {@code word},
   * if that is at most {@code maxDistance}.
   */
  public static Optional<String> findClosestMatch(
      String word, Collection<String> candidates, int maxDistance) {
    String lowerCaseWord = word.toLowerCase(Locale.ROOT);
    int distanceLimit = maxDistance;
    String bestMatch = null;
    for (String candidate : candidates) {
      if (Math.abs(candidate.length() - word.length()) <= distanceLimit) {
        int distance = computeEditDistance(lowerCaseWord, candidate.toLowerCase(Locale.ROOT));
        if (distance <= distanceLimit) {
          bestMatch = candidate;
          distanceLimit = distance - 1;
        }
      }
    }
    return Optional.ofNullable(bestMatch);
  }

  /**
   * Returns a "Did you mean" sentence for the closest match, or else {@code heading} followed by
   * the candidates.
   */
  public static String formatSuggestion(
      String word, Collection<String> candidates, String heading) {
    return findClosestMatch(word, candidates)
        .map(match -> "Did you mean " + Strings.quote(match) + "?")
        .orElseGet(() -> heading + ": " + formatList(candidates) + ".");
  }

  /** Joins {@code words} with commas, truncated after {@code MAX_LISTED_WORDS}. */
  public static String formatList(Collection<String> words) {
    String joined = words.stream().limit(MAX_LISTED_WORDS).collect(Collectors.joining(", "));
    return words.isEmpty() ? "none" : words.size() > MAX_LISTED_WORDS ? joined + ", …" : joined;
  }

  /**
   * Returns the number of insertions, deletions, substitutions and adjacent transpositions that
   * turn {@code source} into {@code target}.
   */
  private static int computeEditDistance(String source, String target) {
    int[][] distances = new int[source.length() + 1][target.length() + 1];
    for (int i = 0; i <= source.length(); i++) {
      for (int j = 0; j <= target.length(); j++) {
        if (i == 0 || j == 0) {
          distances[i][j] = i + j;
          continue;
        }
        int substitutionCost =
            distances[i - 1][j - 1] + (source.charAt(i - 1) == target.charAt(j - 1) ? 0 : 1);
        distances[i][j] =
            Math.min(substitutionCost, Math.min(distances[i - 1][j], distances[i][j - 1]) + 1);
        if (i > 1
            && j > 1
            && source.charAt(i - 1) == target.charAt(j - 2)
            && source.charAt(i - 2) == target.charAt(j - 1)) {
          distances[i][j] = Math.min(distances[i][j], distances[i - 2][j - 2] + 1);
        }
      }
    }
    return distances[source.length()][target.length()];
  }
}
