package example;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.MessageProperties;
import com.rabbitmq.client.ShutdownSignalException;
import java.io.IOException;
import java.net.URISyntaxException;
import java.security.GeneralSecurityException;
import java.util.concurrent.TimeoutException;

/** Publishes to RabbitMQ, one confirmed message at a time. */
final class Publisher {
  private static final String QUEUE = "events";
  private static final int TIMEOUT_MILLISECONDS = 10_000;

  private final ConnectionFactory factory = new ConnectionFactory();
  private Channel channel;
  private volatile boolean wasReturned;

  Publisher() throws URISyntaxException, GeneralSecurityException {
    factory.setUri(System.getenv().getOrDefault("RABBITMQ_URL", "amqp://localhost"));
    factory.setAutomaticRecoveryEnabled(false);
  }

  /** Returns whether the queue has the message. */
  boolean publish(byte[] body) throws InterruptedException {
    try {
      if (channel == null) connect();
      wasReturned = false;
      channel.basicPublish("", QUEUE, true, MessageProperties.PERSISTENT_BASIC, body);
      return channel.waitForConfirms(TIMEOUT_MILLISECONDS) && !wasReturned;
    } catch (IOException | TimeoutException | ShutdownSignalException error) {
      System.err.println("not published: " + error);
      if (channel != null) channel.getConnection().abort(1000);
      channel = null;
      return false;
    }
  }

  private void connect() throws IOException, TimeoutException {
    channel = factory.newConnection().createChannel();
    channel.queueDeclare(QUEUE, true, false, false, null);
    channel.confirmSelect();
    channel.addReturnListener(returned -> wasReturned = true);
  }
}
