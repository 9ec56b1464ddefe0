// A single-player host: a server and a viewer in one process, with no socket. A torch is carried in a
// circle and throws sparks, and the last frame's draw list is printed as text.
#include <sparkwire/sparkwire.h>

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { tick_rate = 60, last_tick = 120, columns = 72, rows = 22 };

static void must(sparkwire_result result) {
    if (result < 0) {
        fprintf(stderr, "error: %s\n", sparkwire_error());
        exit(EXIT_FAILURE);
    }
}

static void print_warning(void* file, int32_t severity, const char* message) {
    if (severity >= SPARKWIRE_WARNING) {
        fprintf(file, "warning: %s\n", message);
    }
}

/// Each character is as dense as the sprites whose middles are in it.
static void print_picture(sparkwire_viewer viewer) {
    const float width = 10; // blocks
    const float height = 6;
    const sparkwire_view view = {
        .size = sizeof view, .eye = {0, 2, 10}, .aspect = width / height, .height = height};
    sparkwire_draw_list list = {.size = sizeof list};
    must(sparkwire_viewer_draw_list(viewer, &view, &list));

    int ink[rows][columns] = {{0}};
    for (uint32_t i = 0; i < list.sprite_count; ++i) {
        const sparkwire_sprite* sprite = &list.sprites[list.order[i]];
        const int column = (int)floorf((0.5F + sprite->position[0] / width) * columns);
        const int row = (int)floorf((0.5F - sprite->position[1] / height) * rows);
        if (column >= 0 && column < columns && row >= 0 && row < rows) {
            ink[row][column] += sprite->color[3];
        }
    }
    for (int row = 0; row < rows; ++row) {
        for (int column = 0; column < columns; ++column) {
            putchar(" .:+*#"[ink[row][column] < 400 ? (ink[row][column] + 99) / 100 : 5]);
        }
        putchar('\n');
    }
}

/// The argument, if there is one, is a log to write.
int main(int argc, char** argv) {
    must(sparkwire_set_message_handler(print_warning, stderr));

    const sparkwire_server_settings settings = {
        .size = sizeof settings, .record = argc > 1 ? argv[1] : NULL, .tick_rate = tick_rate, .driven = 1};
    sparkwire_server server = 0;
    sparkwire_viewer viewer = 0;
    must(sparkwire_server_create(&settings, &server));
    must(sparkwire_viewer_join(server, "player", NULL, &viewer));

    sparkwire_anchor hand = 0;
    sparkwire_emitter torch = 0;
    must(sparkwire_server_anchor(server, NULL, &hand));
    const sparkwire_event in_hand = {.size = sizeof in_hand, .anchor = hand};
    must(sparkwire_server_start(server, "fire", &in_hand, &torch));

    // The library warns of a parameter that the effect lacks, and refuses an effect that it lacks.
    const sparkwire_event misspelt = {.size = sizeof misspelt, .json = "{\"params\": {\"powr\": 2}}"};
    must(sparkwire_server_emit(server, "sparks", &misspelt));
    if (sparkwire_server_emit(server, "sprks", NULL) == SPARKWIRE_REFUSED) {
        printf("refused: %s\n", sparkwire_error());
    }

    for (uint32_t tick = 0; tick <= last_tick; ++tick) {
        const double angle = 2.5 * tick / tick_rate;
        const sparkwire_pose pose = {.size = sizeof pose, .at = {3 * cos(angle), 0, 3 * sin(angle)}};
        must(sparkwire_move(hand, &pose));
        if (tick % 50 == 0) {
            const sparkwire_event hit = {.size = sizeof hit, .at = {2.5, 1, 0}, .count = 40};
            must(sparkwire_server_emit(server, "sparks", &hit));
        }
        must(sparkwire_server_advance(server, NULL));
        // A game would call sparkwire_viewer_advance in each frame, which never waits.
        must(sparkwire_viewer_settle(viewer, tick, 60));
    }

    print_picture(viewer);
    uint64_t digest = 0;
    must(sparkwire_viewer_digest(viewer, &digest));
    printf("Sparkwire %s, tick %d, digest %016" PRIx64 "\n", sparkwire_version(), last_tick, digest);

    must(sparkwire_release(torch));
    must(sparkwire_release(hand));
    must(sparkwire_release(viewer));
    must(sparkwire_server_finish(server));
    must(sparkwire_release(server));
    return EXIT_SUCCESS;
}
