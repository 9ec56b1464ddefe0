// sparkwire list: the name of every effect, or of every model.
#include "client/cli/commands.hpp"
#include "shared/catalogue/catalogue.hpp"
#include "shared/messages/report.hpp"

namespace sparkwire {

int run_list(const ListOptions& options) {
    Catalogue catalogue(options.effects, default_tick_rate);
    report(catalogue.take_warnings());
    for (const std::string& name : options.models ? catalogue.model_names() : catalogue.names()) {
        fmt::print("{}\n", printable(name));
    }
    return 0;
}

} // namespace sparkwire
