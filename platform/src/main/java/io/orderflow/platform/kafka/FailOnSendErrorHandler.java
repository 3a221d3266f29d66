package io.orderflow.platform.kafka;

import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.streams.errors.ErrorHandlerContext;
import org.apache.kafka.streams.errors.ProductionExceptionHandler;

/**
 * Ends the stream thread when a record cannot be sent, which aborts its whole transaction. The
 * default handler restarts only the task that sent the record, and commits the shared transaction
 * with that task's other outputs in it.
 */
public final class FailOnSendErrorHandler implements ProductionExceptionHandler {
  @Override
  public Response handleError(
      ErrorHandlerContext context, ProducerRecord<byte[], byte[]> record, Exception exception) {
    return Response.fail();
  }

  @Override
  public void configure(Map<String, ?> config) {}
}
