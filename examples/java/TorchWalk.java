import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A game whose loop drives the server's ticks. Its one player carries a torch eastwards. */
public final class TorchWalk {
    private static final int TICKS = 60;
    private static final double BLOCKS_A_TICK = 0.25;

    private TorchWalk() {
    }

    public static void main(String[] arguments) throws InterruptedException {
        if (arguments.length != 2 || !arguments[0].matches("\\d{1,5}")) {
            System.err.println("usage: TorchWalk CONTROL_PORT SECRET_FILE");
            System.exit(2);
        }
        try (ControlPort server = new ControlPort(Integer.parseInt(arguments[0]))) {
            play(server, Files.readString(Path.of(arguments[1])).strip());
        } catch (IOException | IllegalArgumentException error) {
            System.err.println("TorchWalk: " + error);
            System.exit(1);
        }
    }

    private static void play(ControlPort server, String secret) throws IOException, InterruptedException {
        // A named game owns its handles, so the torch goes out even if the game crashes.
        var hello = Map.of("op", "hello", "secret", secret, "game", "torch-walk", "restart", true);
        long tickMillis = 1000 / server.send(hello).get("tick_rate").getAsLong();

        server.send(movePlayer(0));
        server.send(Map.of("op", "start", "id", "torch", "effect", "fire", "anchor", "player"));
        for (int tick = 0; tick < TICKS; tick++) {
            server.send(movePlayer(tick * BLOCKS_A_TICK));
            server.send(Map.of("op", "tick"));
            Thread.sleep(tickMillis);
        }
        server.send(Map.of("op", "release", "id", "player"));
        server.send(Map.of("op", "tick"));
    }

    private static Map<String, ?> movePlayer(double east) {
        return Map.of("op", "move", "id", "player", "at", List.of(east, 1, 0));
    }
}
