import com.google.gson.Gson;
import com.google.gson.JsonObject;
import java.io.BufferedReader;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.Map;

/** A connection to a Sparkwire server on this machine, which waits for the answer to each command. */
final class ControlPort implements Closeable {
    private static final Gson GSON = new Gson();

    private final Socket socket;
    private final BufferedReader answers;

    ControlPort(int port) throws IOException {
        socket = new Socket("127.0.0.1", port);
        socket.setTcpNoDelay(true);
        answers = new BufferedReader(new InputStreamReader(socket.getInputStream(), StandardCharsets.UTF_8));
    }

    /** Returns the answer, or throws with the server's reason if it is a refusal. */
    JsonObject send(Map<String, ?> command) throws IOException {
        socket.getOutputStream().write((GSON.toJson(command) + "\n").getBytes(StandardCharsets.UTF_8));
        String line = answers.readLine();
        if (line == null) {
            throw new EOFException("the server closed the connection");
        }
        JsonObject answer = GSON.fromJson(line, JsonObject.class);
        if (!answer.get("ok").getAsBoolean()) {
            throw new IOException(answer.get("error").getAsString());
        }
        return answer;
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
