// A host of sparkwire.dll with no C library and no manifest. It exits with the number of the step that
// failed.
#include <sparkwire/sparkwire.h>

__declspec(dllimport) void ExitProcess(unsigned status);

int _fltused; // the compiler refers to this wherever there are floats

static void expect(int holds, unsigned step) {
    if (!holds) {
        ExitProcess(step);
    }
}

void start(void) {
    static const sparkwire_server_settings recording = {
        .size = sizeof recording, .record = "матч 火.swlog", .driven = 1};
    sparkwire_server server = 0;
    expect(sparkwire_server_create(&recording, &server) == SPARKWIRE_OK, 1);
    expect(sparkwire_server_emit(server, "sparks", NULL) == SPARKWIRE_OK, 2);
    expect(sparkwire_server_emit(server, "sprks", NULL) == SPARKWIRE_REFUSED && *sparkwire_error() != 0, 3);
    for (int tick = 0; tick < 3; ++tick) {
        expect(sparkwire_server_advance(server, NULL) == SPARKWIRE_OK, 4);
    }
    expect(sparkwire_server_finish(server) == SPARKWIRE_OK && sparkwire_release(server) == SPARKWIRE_OK, 5);

    // A game may exit while a server's threads are running.
    static const sparkwire_server_settings listening = {.size = sizeof listening, .listen = "127.0.0.1:0"};
    expect(sparkwire_server_create(&listening, &server) == SPARKWIRE_OK, 6);
    ExitProcess(0);
}
