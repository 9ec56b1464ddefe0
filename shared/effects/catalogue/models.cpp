// The catalogue's Blockbench models and entities, and the files that they name.
#include "shared/effects/catalogue/builtin.hpp"
#include "shared/effects/catalogue/catalogue.hpp"
#include "shared/effects/compiler/compiler.hpp"
#include "shared/effects/import/blockbench.hpp"
#include "shared/effects/import/entity.hpp"
#include "shared/effects/import/model_effect.hpp"
#include "shared/effects/import/model_faces.hpp"
#include "shared/effects/import/model_reader.hpp"
#include "shared/simulation/engine/float_mode.hpp"

#include <fmt/core.h>

namespace sparkwire {
namespace {

namespace fs = std::filesystem;

/// A keyframe has to ask for a built-in effect, so that one never stands in for a file that is missing.
constexpr std::string_view builtin_namespace = "sparkwire:";

SharedFile builtin_for(const Model::Cue& cue) {
    const std::string& name = cue.identifier.empty() ? cue.effect : cue.identifier;
    const auto found = name.starts_with(builtin_namespace)
                           ? builtin_effects().find(name.substr(builtin_namespace.size()))
                           : builtin_effects().end();
    return found != builtin_effects().end() ? found->second : nullptr;
}

} // namespace

void Catalogue::add_model(const Origin& origin, std::size_t rank, const SharedFile& entity) {
    const std::string whole = origin.file.stem().string();
    const auto precedence = entity ? entity_precedence(entity->json()) : NameIndex::Claim().precedence;
    for (const std::string& name : std::set{whole, stem(origin.file)}) {
        model_names_.add(name, {rank, !entity && name == whole, models_.size(), origin.file, precedence});
    }
    if (const std::string identifier =
            entity ? text_in(*entity_description(entity->json()), "identifier") : "";
        !identifier.empty()) {
        model_names_.add(identifier, {rank + 1, true, models_.size(), origin.file, precedence});
    }
    models_.push_back({origin, entity});
}

Model Catalogue::read_model(const Origin& origin) {
    const FileFormat format = format_by_name(origin.file);
    if (format.kind != FileKind::model) {
        return read_entity(read(origin)->json(), *this, [&](const std::string& identifier) {
            return definitions_.find(files(), identifier, origin, named_origins_);
        });
    }
    Model model = format.read_model(as_text(files().read(origin.file, format.most_bytes)),
                                    Location::of_file(origin.file.string()));
    find_linked_textures(model, origin);
    if (const auto display =
            is_builtin_location(model.where)
                ? std::nullopt
                : files().find(fs::path(origin.file).replace_extension(".json"), origin.root)) {
        try {
            read_display(file_cache_.read({*display, origin.root})->json(), model);
        } catch (const Error& error) {
            model.warnings.push_back(std::string(error.what()) + ", so it is not used as the display model");
        }
    }
    return model;
}

Model Catalogue::load_model(const Origin& origin) {
    const FloatMode mode;
    Model model = read_model(origin);
    if (std::ranges::any_of(model.textures,
                            [](const Model::Texture& texture) { return texture.frames > 1; })) {
        model.warnings.push_back(
            model.where.describe("this is not played: an animated texture; it shows its first frame"));
    }
    model.drawn = make_faces(model);
    if (!is_builtin_location(model.where)) {
        model_origins_[*model.where.file] = origin;
    }
    resolve_keyframes(model, is_builtin_location(model.where) ? Origin() : origin);
    return model;
}

void Catalogue::find_linked_textures(Model& model, const Origin& origin) {
    for (Model::Texture& texture : model.textures) {
        const auto link = std::ranges::find_if(texture.links, [&](const std::string& path) {
            return find_beside(files(), portable_path(path), {&origin, 1}).has_value();
        });
        try {
            if (link != texture.links.end()) {
                texture.show(textures_.beside(files(), Json::of(*link), {&origin, 1}));
            } else if (!texture.links.empty()) {
                throw Error("the texture " + quote(texture.links[0]) +
                            " is not in the model, beside it or in the folder that was named");
            }
        } catch (const Error& error) {
            model.warnings.push_back(
                texture.where.describe(std::string(error.what()) + ", so it is drawn plain"));
        }
    }
}

void Catalogue::resolve_keyframes(Model& model, const Origin& origin) {
    std::map<std::pair<std::string, std::string>, const Model::Cue*> first_uses;
    std::map<const EffectFile*, std::pair<std::shared_ptr<const Imported>, float>> imported;
    const auto resolve = [&](Model::Cue& cue) {
        SharedFile file = builtin_for(cue);
        file = file ? file : file_cache_.of_keyframe(cue, model, origin);
        if (!file) {
            throw Error("no file beside the model, in \"particles\" or among the effects has it");
        }
        auto& [effect, lasts] = imported[file.get()];
        if (!effect) {
            Imported fresh = import(*file, model.where);
            const CompiledEffect alone = compile(fresh.effect, tick_rate_);
            lasts = alone.endless
                        ? cue.lasts
                        : static_cast<float>(alone.span() + alone.horizon()) / static_cast<float>(tick_rate_);
            fresh.effect.name = file->name();
            std::ranges::copy(fresh.warnings, std::back_inserter(model.warnings));
            effect = std::make_shared<const Imported>(std::move(fresh));
        }
        cue.source = {file, &file->json()};
        cue.played = effect;
        cue.lasts = lasts;
    };
    for (Model::Animation& animation : model.animations) {
        for (Model::Cue& cue : animation.cues) {
            if (const auto [first, is_new] = first_uses.try_emplace({cue.effect, cue.file}, &cue); !is_new) {
                const Model::Cue& like = *first->second;
                std::tie(cue.identifier, cue.source, cue.played, cue.lasts) =
                    std::tie(like.identifier, like.source, like.played, like.lasts);
                continue;
            }
            try {
                resolve(cue);
            } catch (const Error& error) {
                model.warnings.push_back(cue.where.describe(
                    fmt::format("the keyframes of the effect {}, first used in {}, are left out: {}",
                                quote(cue.effect), quote(animation.name), error.what())));
            }
        }
    }
    drop_repeats(model.warnings);
}

LoadedEffect Catalogue::load(const Model& model, const AnimationChoice& animation_choice) const {
    const FloatMode mode;
    return LoadedEffect::of(make_model_effect(model, animation_choice), tick_rate_, model.where,
                            animation_choice.animation ? "the animation " + quote(*animation_choice.animation)
                                                       : "the entity");
}

void Catalogue::load(ModelItem& item) {
    try {
        if (!item.model && item.fault.empty()) {
            item.model = std::make_shared<const Model>(load_model(item.origin));
            std::ranges::copy(item.model->warnings, std::back_inserter(warnings_));
        }
    } catch (const Error& error) {
        item.fault = error.what();
    }
}

Catalogue::ModelItem& Catalogue::model_named(const std::string& name) {
    ModelItem& item = models_[model_names_.item(name)];
    load(item);
    if (!item.model) {
        throw Error(item.fault);
    }
    return item;
}

const Model& Catalogue::model(const std::string& name) {
    return *model_named(name).model;
}

std::vector<std::string> Catalogue::animations(const std::string& model) {
    std::vector<std::string> names;
    std::ranges::transform(this->model(model).animations, std::back_inserter(names), &Model::Animation::name);
    return names;
}

const LoadedEffect& Catalogue::model_effect(const std::string& model,
                                            const AnimationChoice& animation_choice) {
    return model_effect(model_named(model), animation_choice);
}

const LoadedEffect& Catalogue::model_effect(ModelItem& item, const AnimationChoice& animation_choice) const {
    const AnimationChoice settled = in_full(*item.model, animation_choice);
    const auto found = item.animation_effects.find(settled);
    return found != item.animation_effects.end()
               ? found->second
               : item.animation_effects.emplace(settled, load(*item.model, settled)).first->second;
}

bool Catalogue::take_models_from(const Catalogue& copy) {
    if (copy.identity_ != identity_) {
        return false;
    }
    for (std::size_t index = 0; index < models_.size(); ++index) {
        ModelItem& item = models_[index];
        const ModelItem& theirs = copy.models_[index];
        if (!item.model) {
            item.model = theirs.model;
            item.fault = item.fault.empty() ? theirs.fault : item.fault;
            if (item.model) {
                std::ranges::copy(item.model->warnings, std::back_inserter(warnings_));
            }
        }
        item.animation_effects.insert(theirs.animation_effects.begin(), theirs.animation_effects.end());
    }
    model_origins_.insert(copy.model_origins_.begin(), copy.model_origins_.end());
    versions_.take_from(copy.versions_);
    return true;
}

void Catalogue::load_animations(ModelItem& item, const Catalogue* earlier) {
    const auto last = earlier != nullptr ? std::span(earlier->models_) : std::span<const ModelItem>();
    const auto before = std::ranges::find_if(
        last, [&](const ModelItem& other) { return other.model && other.origin.file == item.origin.file; });
    if (item.entity && before == last.end() &&
        entity_description(item.entity->json())->find("particle_effects") == nullptr) {
        return;
    }
    load(item);
    if (!item.model) {
        if (before != last.end()) {
            item.model = before->model;
            item.animation_effects = before->animation_effects;
        }
        warnings_.push_back(item.fault + (item.model ? "; keeping the last good version" : ""));
        return;
    }
    std::vector<AnimationChoice> choices(item.entity ? 1 : item.model->animations.size());
    for (std::size_t i = 0; !item.entity && i < choices.size(); ++i) {
        choices[i].animation = item.model->animations[i].name;
    }
    for (const AnimationChoice& choice : choices) {
        try {
            model_effect(item, choice);
        } catch (const Error& error) {
            warnings_.emplace_back(error.what());
        }
    }
}

} // namespace sparkwire
