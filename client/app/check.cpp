// sparkwire check: a line for each effect, model, mesh, script and log.
#include "client/app/commands.hpp"
#include "client/sources/file_kind.hpp"
#include "shared/commands/script/script.hpp"
#include "shared/effects/catalogue/builtin.hpp"
#include "shared/effects/compiler/effect_review.hpp"
#include "shared/effects/expression/parser.hpp"
#include "shared/effects/import/model_effect.hpp"
#include "shared/platform/file.hpp"
#include "shared/platform/report.hpp"
#include "shared/recording/log_file.hpp"
#include "shared/simulation/text/wording.hpp"
#include "shared/simulation/world/transform.hpp"

#include <fmt/ranges.h>

namespace sparkwire {
namespace {

namespace fs = std::filesystem;

std::string counted(std::size_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

/// A catalogue can be made of it.
bool lends_effects(const fs::path& path) try {
    const FileKind kind = kind_of_file(path);
    if (holds_files(path)) {
        Files().list(path);
    } else if (kind == FileKind::effect) {
        const EffectFile parsed({path});
    }
    return holds_files(path) || kind == FileKind::effect || kind == FileKind::model;
} catch (const Error&) {
    return false;
}

std::string listed(std::string_view what, const std::vector<std::string_view>& names) {
    return names.empty() ? "" : fmt::format(", {} {}", what, fmt::join(names, " "));
}

EffectReview review_of(const LoadedEffect& loaded) {
    return review_effect(*loaded.model, loaded.effect->parameters, default_tick_rate);
}

class Checker {
public:
    explicit Checker(const CheckOptions& options) : effects_(options.effects) {
        // Effects and scripts may use the effects that are checked with them, short of a file that is not
        // even JSON.
        for (const fs::path& path : options.paths) {
            if (lends_effects(path)) {
                effects_.insert(effects_.begin(), path);
            }
        }
    }

    void check_path(const fs::path& path) {
        if (!holds_files(path)) {
            check_file({path, path.parent_path()}, true);
            return;
        }
        const std::size_t before = usable_ + faulty_;
        attempt(path, [&] {
            check_folder(path);
            if (usable_ + faulty_ == before) {
                throw Error(Location::of_file(path.string()), "it holds no effect, model, script or log");
            }
        });
    }

    [[nodiscard]] int finish() const {
        std::fflush(stdout);
        report(summarised(warnings_));
        if (usable_ + faulty_ > 1) {
            messages().info("{} of {} can be used", usable_, counted(usable_ + faulty_, "file"));
        }
        return faulty_ == 0 ? 0 : 1;
    }

private:
    void check_folder(const fs::path& path) {
        for (const fs::path& file : catalogue().files().list(path)) {
            check_file({file, path}, false);
        }
    }

    /// A file that was not `named`, but found in a folder, is passed over if it is of no kind that we play.
    void check_file(const Origin& origin, bool named) {
        attempt(origin.file, [&] {
            if (const std::string fault = named ? "" : catalogue().files().fault_of(origin.file);
                !fault.empty()) {
                throw Error(fault);
            }
            const FileKind kind = kind_of_file(origin.file);
            if (kind == FileKind::effect) {
                check_effect(origin, named);
            } else if (kind == FileKind::script) {
                check_script(origin.file);
            } else if (kind == FileKind::log) {
                check_log(origin.file);
            } else if (kind == FileKind::model) {
                check_model(origin);
            } else if (kind == FileKind::pack) {
                check_folder(origin.file);
            } else if (named && is_collider_file(origin.file)) {
                check_mesh(origin);
            } else if (named) {
                refuse_file(origin.file);
            }
        });
    }

    void check_effect(const Origin& origin, bool named) {
        const SharedFile parsed =
            named ? catalogue().read(origin) : catalogue().read_found(origin, warnings_);
        if (!parsed) {
            return;
        }
        const EffectFile& file = *parsed;
        if (origin.file.filename() == palette_file) {
            pass(origin.file, "palette of " + counted(file.json().members().size(), "colour"), {});
            return;
        }
        if (file.is_entity()) {
            check_model(origin);
            return;
        }
        if (!named && !file.is_effect()) {
            return;
        }
        LoadedEffect effect = catalogue().load(file);
        const EffectReview review = review_of(effect);
        for (const std::string& cause : review.warnings) {
            effect.warnings.push_back(Location::of_file(origin.file.string()).describe(cause));
        }
        pass(origin.file,
             "effect " + quote(file.name()) + listed("params", parameter_names(review.parameters)),
             effect.warnings);
    }

    void check_model(const Origin& origin) {
        const Model model = catalogue().load_model(origin);
        const AnimationChoice usual = model.entity ? in_full(model, {}) : AnimationChoice{""};
        std::vector<std::string> parameters = review_of(catalogue().load(model, usual)).parameters;
        std::vector<std::string_view> animations;
        for (const Model::Animation& animation : model.animations) {
            animations.emplace_back(animation.name);
            if (usual.animation) { // otherwise its scripts play them
                const LoadedEffect loaded = catalogue().load(model, {animation.name});
                std::ranges::copy(review_of(loaded).parameters, std::back_inserter(parameters));
            }
        }
        const bool has_identifier = model.entity && !model.identifier.empty();
        pass(origin.file,
             "model " + quote(has_identifier ? model.identifier : stem(origin.file)) +
                 listed("animations", animations) + listed("params", parameter_names(parameters)),
             model.warnings);
    }

    void check_mesh(const Origin& origin) {
        Files files;
        const EncodedMesh mesh = read_collider_file(files, origin);
        ShapeBounds bounds = mesh->front().bounds;
        std::size_t triangles = 0;
        std::set<std::string_view> materials;
        for (const EncodedPiece& piece : *mesh) {
            bounds.include(piece.bounds.low);
            bounds.include(piece.bounds.high);
            triangles += piece.triangles;
            materials.insert(piece.materials.begin(), piece.materials.end());
        }
        materials.erase("");
        const auto point = [](const ShapePoint& steps) {
            const Double3 blocks = in_blocks(steps);
            return fmt::format("[{:.2f}, {:.2f}, {:.2f}]", blocks.x, blocks.y, blocks.z);
        };
        pass(origin.file,
             fmt::format("mesh of {} from {} to {}{}", counted(triangles, "triangle"), point(bounds.low),
                         point(bounds.high), listed("materials", {materials.begin(), materials.end()})),
             {});
    }

    void check_script(const fs::path& path) {
        Script script = Script::load(path.string());

        pass(path,
             fmt::format("script of {} up to tick {}", counted(script.size(), "command"), script.last_tick()),
             script.dry_run(catalogue()));
    }

    void check_log(const fs::path& path) {
        Warnings damage;
        LogReader log = read_log(path, [&](const std::string& cause) { damage.push_back(cause); });
        History history(log.assets());
        std::size_t ticks = 0;
        for (; const std::optional<Frame> frame = log.next(); ++ticks) {
            history.record(*frame);
        }
        if (!damage.empty()) {
            throw Error(damage.front() +
                        (damage.size() > 1 ? fmt::format(" (and {} more)", damage.size() - 1) : ""));
        }
        const Warnings unfinished{Location::of_file(path.string()).describe("the log is unfinished")};
        pass(path, fmt::format("log of {} at {} a second", counted(ticks, "tick"), log.opening().tick_rate),
             log.closed() ? Warnings() : unfinished);
    }

    Catalogue& catalogue() {
        return catalogue_ ? *catalogue_ : catalogue_.emplace(effects_, default_tick_rate);
    }

    void pass(const fs::path& path, const std::string& summary, const Warnings& warnings) {
        ++usable_;
        fmt::print("ok: {}: {}\n", printable(path.string()), printable(summary));
        std::fflush(stdout);
        std::ranges::copy(warnings, std::back_inserter(warnings_));
    }

    void attempt(const fs::path& path, const std::function<void()>& check) {
        try {
            check();
        } catch (const Error& error) {
            ++faulty_;
            const std::string name = printable(path.string());
            const bool names_it = std::string_view(error.what()).starts_with(name);
            fmt::print("error: {}{}\n", names_it ? "" : name + ": ", printable(error.what()));
        }
    }

    std::vector<fs::path> effects_;
    std::optional<Catalogue> catalogue_;
    Warnings warnings_;
    std::size_t usable_ = 0;
    std::size_t faulty_ = 0;
};

} // namespace

int run_check(const CheckOptions& options) {
    Checker checker(options);
    for (const fs::path& path : options.paths) {
        checker.check_path(path);
    }
    return checker.finish();
}

} // namespace sparkwire
