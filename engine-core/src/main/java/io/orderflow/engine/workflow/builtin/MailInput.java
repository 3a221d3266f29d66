package io.orderflow.engine.workflow.builtin;

import tools.jackson.databind.JsonNode;

/**
 * The {@code input} of a request on the mail queue.
 *
 * @param to an address or a list of addresses; a role name if {@code toRole} is true
 */
public record MailInput(JsonNode to, boolean toRole, JsonNode subject, JsonNode body) {}
