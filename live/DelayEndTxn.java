import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.apache.kafka.common.protocol.ApiKeys;

/**
 * A proxy for brokers on loopback. It holds up the first EndTxn request, and drops that client connection. The request
 * reaches the broker when a later transaction has written its records and is about to add its offsets.
 *
 * <p>It prints its own addresses, and another line once the broker has answered the late request.
 *
 * <p>Arguments: BROKERS
 */
class DelayEndTxn {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Map<Integer, ServerSocket> listeners = new HashMap<>();
  private final AtomicInteger endRequests = new AtomicInteger();
  private final CountDownLatch laterTransactionWritten = new CountDownLatch(1);
  private volatile boolean hasProducedSinceRetry;

  public static void main(String[] arguments) throws IOException {
    new DelayEndTxn().serve(arguments[0].split(","));
  }

  private void serve(String[] brokers) throws IOException {
    for (String broker : brokers) listeners.put(Integer.parseInt(broker.split(":")[1]), new ServerSocket(0, 50, LOOPBACK));
    listeners.forEach((port, listener) -> repeat(() -> connect(listener.accept(), new Socket(LOOPBACK, port))));
    System.out.println(listeners.values().stream().map(each -> "127.0.0.1:" + each.getLocalPort()).collect(Collectors.joining(",")));
  }

  /** Runs the step on a thread of its own, until it returns false or a socket closes. */
  private void repeat(Callable<Boolean> step) {
    threads.submit(() -> {
      boolean again = true;
      while (again) again = step.call();
      return null;
    });
  }

  private boolean connect(Socket client, Socket broker) {
    repeat(() -> forwardRequest(client, broker));
    repeat(() -> forwardResponse(broker, client));
    return true;
  }

  private boolean forwardRequest(Socket client, Socket broker) throws IOException, InterruptedException {
    byte[] request = read(client);
    ApiKeys kind = ApiKeys.forId(ByteBuffer.wrap(request).getShort());
    if (kind == ApiKeys.END_TXN && endRequests.getAndIncrement() == 0) {
      client.close();
      laterTransactionWritten.await();
    } else if (kind == ApiKeys.PRODUCE && endRequests.get() > 1) {
      hasProducedSinceRetry = true;
    } else if (kind == ApiKeys.ADD_OFFSETS_TO_TXN && hasProducedSinceRetry) {
      Thread.sleep(1000);
      laterTransactionWritten.countDown();
      return false;
    }
    write(broker, request);
    return true;
  }

  private boolean forwardResponse(Socket broker, Socket client) throws IOException {
    String response = new String(read(broker), StandardCharsets.ISO_8859_1);
    if (client.isClosed()) System.out.println("answered");
    for (var each : listeners.entrySet()) response = response.replace(address(each.getKey()), address(each.getValue().getLocalPort()));
    write(client, response.getBytes(StandardCharsets.ISO_8859_1));
    return true;
  }

  /** A broker's address as every response encodes it: the host, and then the port in four bytes. */
  private static String address(int port) {
    return "127.0.0.1" + new String(ByteBuffer.allocate(4).putInt(port).array(), StandardCharsets.ISO_8859_1);
  }

  private static byte[] read(Socket socket) throws IOException {
    var in = new DataInputStream(socket.getInputStream());
    return in.readNBytes(in.readInt());
  }

  private static void write(Socket socket, byte[] message) throws IOException {
    socket.getOutputStream().write(ByteBuffer.allocate(4 + message.length).putInt(message.length).put(message).array());
  }
}
