// What each effect's name means on one timeline. Each version of an effect gets a number of its own, so
// emitters that are running keep the one that they began with. A version that nothing uses is forgotten once
// its name has been defined again, or when many such have gathered.
#pragma once

#include "shared/commands/authority/block_type_table.hpp"
#include "shared/commands/authority/state_budget.hpp"

#include <unordered_map>

namespace sparkwire {

/// It stays on the timeline for as long as anything outside its effect table refers to it.
struct EffectVersion {
    Define define;
    std::shared_ptr<const CompiledEffect> effect;
    EffectLoad load{define, *effect};
};

using VersionKey = std::tuple<std::string, ContentHash, CullingSettings>; ///< with the name that commands use

/// What "set" must know of the effect that an emitter began with, whatever its name has come to mean.
struct EmitterParameters {
    std::shared_ptr<const Effect> model;        ///< null if it is known only as compiled
    std::shared_ptr<const CompiledEffect> base; ///< has the parameters that commands may name
    std::optional<ContentHash> block_texture;
    std::optional<AdjustableVersion> adjustable;
};

/// What a "set" comes to.
struct Adjustment {
    SetParameters entry;
    Parameters params; ///< by their full names
    ParameterSpans spans;
};

/// An effect, as one command plays it.
struct ResolvedEffect {
    std::shared_ptr<const EffectVersion> version;
    std::vector<Argument> arguments;
    std::optional<EmitterExtent> extent;
    std::unique_ptr<EmitterParameters> parameters; ///< unless it is an event
    std::optional<VersionKey>
        unplayed; ///< if it has yet to be played to everyone in the world that was given
};

/// Every function throws an Error if an effect is unknown or faulty, or cannot take what a command gives it.
class EffectTable {
public:
    /// Which of an effect's parameters a version is compiled for.
    enum class Narrowing : std::uint8_t {
        significant_parameters, ///< so that a timeline has few versions, and emitters can be adjusted
        all_parameters,         ///< so that the first use is quick
    };

    /// Effects that are used go from `catalogue`, which may be reloaded at any time, into `assets`. All three
    /// must outlive this.
    EffectTable(Catalogue& catalogue, BlockTypeTable& blocks, Assets& assets,
                Narrowing narrowing = Narrowing::significant_parameters)
        : catalogue_(catalogue), blocks_(blocks), assets_(assets), narrowing_(narrowing) {}

    /// With an animation choice, `name` is a model's.
    const LoadedEffect& effect(const std::string& name,
                               const std::optional<AnimationChoice>& animation_choice = std::nullopt);

    /// How the effect that `command` names would fare. It adds nothing to the timeline.
    CullingSettings culling(const EmitCommand& command);

    /// If the version that `command` needs is new to the timeline, its `Define` is added to `frame`.
    ResolvedEffect resolve(const EmitCommand& command, Frame& frame, Warnings& warnings,
                           bool is_started = false, const std::string* world = nullptr);

    /// For an emitter that a predecessor began with `command`.
    std::unique_ptr<EmitterParameters> recover_parameters(const EmitCommand& command,
                                                          const EffectVersion& version);

    /// It changes nothing. `start` has the emitter's present arguments and extent, and `began` is its
    /// command.
    Adjustment adjust(const SetCommand& command, const EmitCommand& began, const Start& start,
                      const CompiledEffect& effect, const EmitterParameters& parameters, Warnings& warnings);

    /// Has `frame` keep as much of the world's past as an emitter of this horizon can ask about.
    void keep_past(const CompiledEffect& effect, Tick horizon, Frame& frame);

    /// It has been played to everyone there, so viewers who join will fetch it at once.
    void note_played(const VersionKey& key, const std::string& world, Frame& frame);

    /// Viewers will fetch each effect that is essential, or that the game has marked. Returns why they
    /// cannot.
    Warnings preload_marked(Frame& frame);

    Warnings define(const DefineCommand& command, Frame& frame);

    /// Adds a `Forget` for each version that is due. Those that are only idle may keep `idle_bytes`.
    void forget_unused(Frame& frame, std::size_t idle_bytes);

    /// Of its entries in a checkpoint.
    [[nodiscard]] std::size_t stored_bytes() const { return stored_bytes_; }

    [[nodiscard]] EffectNumber next_number() const { return next_number_; }

    /// A defined effect's culling settings, as the JSON members of a "define".
    [[nodiscard]] std::string culling_members(const std::string& name) const;

    /// Takes up the versions in a predecessor's checkpoint, whose assets are here already. Define its names
    /// first.
    std::map<EffectNumber, std::shared_ptr<const EffectVersion>> resume(const Frame& snapshot,
                                                                        EffectNumber next_number);

    /// The timeline has started afresh.
    void forget_numbers();

private:
    struct NameBinding {
        std::optional<LoadedEffect> own; ///< in place of the catalogue's
        CullingChange culling;
        std::optional<std::string> shown_as;
        std::optional<bool> preloads; ///< none is whether it is essential
    };
    struct Numbered {
        std::shared_ptr<const EffectVersion> version;
        std::optional<ContentHash> base; ///< what it is a version of, unless that is a model or unknown
        std::set<std::optional<std::string>> preloads; ///< the worlds of its `Preload`s
        std::uint64_t used = 0;
        std::size_t stored_bytes = 0;

        [[nodiscard]] bool would_preload(const std::string& world) const;
    };

    using Values = Versions::Values;

    /// What a command's "params" say.
    struct GivenValues {
        Values values;
        std::optional<std::pair<std::string, std::string>>
            block; ///< the parameter, and the type that it names
    };

    static void require_bound(const std::string& name, const CompiledEffect& compiled);

    /// `model` may be null.
    GivenValues read_values(const Parameters& params, const std::string& effect_name, const Effect* model,
                            const CompiledEffect& base, Warnings& warnings);
    /// Sets the texture or the tint.
    void take_look(const std::string& block, EffectOverrides& overrides);
    /// Sets all of `resolved` but its version, and returns what to play. Null is `base` itself.
    std::shared_ptr<const LoadedEffect> choose_version(const EmitCommand& command, const LoadedEffect& base,
                                                       bool is_started, ResolvedEffect& resolved,
                                                       Warnings& warnings);
    Numbered& number(const EmitCommand& command, const LoadedEffect& base, const LoadedEffect& loaded,
                     Frame& frame);
    Numbered listed(std::shared_ptr<const EffectVersion> version);
    /// Those of a name, but for any that are versions of `base`. True if there were some.
    bool supersede(const std::string& name, const std::optional<ContentHash>& base, Frame& frame);
    void preload(Numbered& numbered, const std::optional<std::string>& world, Frame& frame);
    bool is_marked(const std::string& name);
    void preload_if_marked(const std::string& name, Frame& frame);
    void try_to_preload(const std::string& name, Frame& frame, Warnings& warnings);
    void forget(const Numbered& numbered, Frame& frame);

    Catalogue& catalogue_;
    BlockTypeTable& blocks_;
    Assets& assets_;
    Narrowing narrowing_;
    std::map<std::string, NameBinding> bindings_;
    std::size_t bindings_bytes_ = 0;

    std::map<VersionKey, Numbered> current_;
    std::vector<Numbered> superseded_;
    std::set<EffectNumber> numbers_; ///< of both
    EffectNumber next_number_ = 0;
    std::uint64_t uses_ = 0;
    Tick memory_ = 0; ///< the most that adjustable emitters have asked for
    std::size_t stored_bytes_ = 0;
};

} // namespace sparkwire
