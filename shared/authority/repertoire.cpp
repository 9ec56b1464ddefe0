#include "shared/authority/repertoire.hpp"

#include "shared/asset/content.hpp"
#include "shared/asset/image.hpp"
#include "shared/text/limits.hpp"

namespace sparkwire {
namespace {

LoadedEffect load_compiled(const DefineCommand& command) try {
    LoadedEffect loaded{.compiled = make_asset(*command.compiled),
                        .parameters = decode_effect(*command.compiled).parameters};
    for (const Bytes& png : command.textures) {
        decode_png(png);
        loaded.textures.push_back(make_asset(png));
    }
    return loaded;
} catch (const Error& error) {
    throw Error("the compiled effect " + quote(command.effect) + " cannot be used: " + error.what());
}

} // namespace

const LoadedEffect& Repertoire::effect(const std::string& name) {
    const auto found = meanings_.find(name);
    return found != meanings_.end() && found->second.own ? *found->second.own : catalogue_.effect(name);
}

void Repertoire::require_room_for(const std::string& name) const {
    if (next_number_ == limits::effects ||
        (meanings_.size() == limits::effects && !meanings_.contains(name))) {
        throw Error("a timeline can use " + std::to_string(limits::effects) +
                    " effects at most, counting every version");
    }
}

EffectNumber Repertoire::number(const std::string& name, Frame& frame) {
    const LoadedEffect& loaded = effect(name);
    Meaning& meaning = meanings_[name];
    const Standing standing = meaning.standing.applied_to(loaded.standing);
    if (meaning.announced && meaning.announced->effect == loaded.compiled.hash &&
        meaning.announced->standing == standing) {
        return meaning.announced->number;
    }
    require_room_for(name);
    Define define{next_number_, name, loaded.compiled.hash, {}, standing};
    assets_.insert(loaded.compiled);
    for (const Asset& texture : loaded.textures) {
        assets_.insert(texture);
        define.textures.push_back(texture.hash);
    }
    frame.entries.emplace_back(define);
    meaning.announced = std::move(define);
    return next_number_++;
}

Warnings Repertoire::define(const DefineCommand& command) {
    require_room_for(command.effect);
    if (command.source || command.compiled) {
        LoadedEffect loaded = command.source ? catalogue_.compile(*command.source) : load_compiled(command);
        Meaning& meaning = meanings_[command.effect];
        meaning.standing = command.standing;
        return meaning.own.emplace(std::move(loaded)).warnings;
    }
    effect(command.effect);
    StandingChange& standing = meanings_[command.effect].standing;
    const StandingChange& change = command.standing;
    standing = {change.priority ? change.priority : standing.priority,
                change.layer ? change.layer : standing.layer,
                change.view_distance ? change.view_distance : standing.view_distance};
    return {};
}

} // namespace sparkwire
