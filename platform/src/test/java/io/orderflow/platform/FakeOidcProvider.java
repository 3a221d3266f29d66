package io.orderflow.platform;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JOSEObjectType;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.RSASSASigner;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.RSAKey;
import com.nimbusds.jose.jwk.gen.RSAKeyGenerator;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import com.sun.net.httpserver.HttpServer;
import io.orderflow.common.message.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A fake OpenID Connect provider on the loopback address, with one user. */
final class FakeOidcProvider implements AutoCloseable {
  private final RSAKey signingKey;
  private final HttpServer server;
  private volatile String nextIdToken = "";

  FakeOidcProvider() throws IOException, JOSEException {
    signingKey = new RSAKeyGenerator(2048).keyID("test").algorithm(JWSAlgorithm.RS256).generate();
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    addJsonEndpoint(
        "/.well-known/openid-configuration",
        () ->
            Map.of(
                "issuer", getIssuerUri(),
                "authorization_endpoint", getIssuerUri() + "/authorize",
                "token_endpoint", getIssuerUri() + "/token",
                "jwks_uri", getIssuerUri() + "/keys",
                "subject_types_supported", List.of("public")));
    addJsonEndpoint("/keys", () -> new JWKSet(signingKey).toJSONObject());
    addJsonEndpoint(
        "/token",
        () -> Map.of("access_token", "opaque", "token_type", "Bearer", "id_token", nextIdToken));
    server.start();
  }

  String getIssuerUri() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  void prepareIdToken(String nonce) throws Exception {
    nextIdToken = createToken("orderflow", Duration.ofHours(1), nonce);
  }

  String createToken(String audience, Duration validity, String nonce) throws Exception {
    long expiryEpochSecond = Instant.now().plus(validity).getEpochSecond();
    var claims =
        JWTClaimsSet.parse(
            Map.of(
                "iss",
                getIssuerUri(),
                "sub",
                "4711",
                "aud",
                audience,
                "iat",
                expiryEpochSecond - 3600,
                "exp",
                expiryEpochSecond,
                "nonce",
                nonce,
                "preferred_username",
                "analyst",
                "realm",
                Map.of("roles", List.of("viewer", "risk"))));
    return signToken(null, claims);
  }

  /** Returns a valid token with the header {@code typ}, and without {@code omittedClaim}. */
  String createToken(String type, String omittedClaim) throws Exception {
    var claims =
        SignedJWT.parse(createToken("orderflow", Duration.ofHours(1), "")).getJWTClaimsSet();
    return signToken(
        new JOSEObjectType(type),
        new JWTClaimsSet.Builder(claims).claim(omittedClaim, null).build());
  }

  private String signToken(@Nullable JOSEObjectType type, JWTClaimsSet claims) throws Exception {
    var header = new JWSHeader.Builder(JWSAlgorithm.RS256).keyID("test").type(type).build();
    var token = new SignedJWT(header, claims);
    token.sign(new RSASSASigner(signingKey));
    return token.serialize();
  }

  private void addJsonEndpoint(String path, Supplier<Object> responseSupplier) {
    server.createContext(
        path,
        exchange -> {
          try (exchange) {
            exchange.getResponseHeaders().set("Content-Type", "application/json");
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write(Json.serialize(responseSupplier.get()));
          }
        });
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
