// The pieces of meshes that a viewer can cut for itself, from its own files and from arrays that its host
// gives.
//
// A timeline names a piece only by its hash. So when one is wanted, meshes are cut on another thread until
// that hash turns up. A viewer that meets no mesh reads no file.
#pragma once

#include "shared/effects/catalogue/mesh_cache.hpp"
#include "sparkwire/geometry.hpp"

#include <deque>
#include <future>

namespace sparkwire {

/// Safe to use from any thread.
class OwnMeshes {
public:
    /// After this long, pieces are fetched while the search goes on.
    static constexpr std::chrono::seconds longest_search{3};

    explicit OwnMeshes(const std::vector<ColliderGeometry>& shapes = {});
    ~OwnMeshes();

    void add_files(const Files& files, const std::vector<Origin>& origins);

    /// These are tried before the files. Throws an Error if a server would refuse the arrays.
    void add(const ColliderGeometry& geometry);

    /// Null unless it has been cut.
    [[nodiscard]] SharedBytes find(const ContentHash& hash) const { return pieces_.find(hash); }

    void search_for(const ContentHash& hash);

    /// It has yet to find that piece, and is still worth waiting for.
    [[nodiscard]] bool is_searching_for(const ContentHash& hash) const;

private:
    using Cut = std::function<EncodedMesh()>;

    /// Null at the end of a search.
    Cut next_to_cut();
    void cut_until_found();

    Assets pieces_;
    mutable std::mutex mutex_; ///< for the rest
    std::deque<Cut> uncut_;
    std::set<ContentHash> wanted_; ///< empty unless a search is running
    std::chrono::steady_clock::time_point search_began_;
    std::future<void> search_; ///< last, so that it ends first
};

} // namespace sparkwire
