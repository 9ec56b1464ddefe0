#include "client/sources/own_meshes.hpp"

#include "shared/effects/meshes/arrays.hpp"
#include "shared/simulation/engine/float_mode.hpp"

namespace sparkwire {

OwnMeshes::OwnMeshes(const std::vector<ColliderGeometry>& shapes) {
    for (const ColliderGeometry& shape : shapes) {
        add(shape);
    }
}

OwnMeshes::~OwnMeshes() {
    const std::lock_guard lock(mutex_);
    uncut_.clear();
}

void OwnMeshes::add_files(const Files& files, const std::vector<Origin>& origins) {
    const auto own_files = std::make_shared<Files>(files); // only the search's thread uses these
    const std::lock_guard lock(mutex_);
    for (const Origin& origin : origins) {
        uncut_.emplace_back([own_files, origin] { return read_collider_file(*own_files, origin); });
    }
}

void OwnMeshes::add(const ColliderGeometry& geometry) {
    const FloatMode mode;
    const auto add_arrays = [this](const auto* arrays) {
        if (arrays != nullptr) {
            Cut cut = [mesh = triangles_of(*arrays)] { return encode_in_pieces(mesh); };
            const std::lock_guard lock(mutex_);
            uncut_.push_front(std::move(cut));
        }
    };
    add_arrays(std::get_if<MeshShape>(&geometry));
    add_arrays(std::get_if<HeightfieldShape>(&geometry));
}

void OwnMeshes::search_for(const ContentHash& hash) {
    const std::lock_guard lock(mutex_);
    if (wanted_.empty()) {
        if (uncut_.empty()) {
            return;
        }
        search_began_ = std::chrono::steady_clock::now();
        search_ = std::async(std::launch::async, [this] { cut_until_found(); });
    }
    wanted_.insert(hash);
}

bool OwnMeshes::is_searching_for(const ContentHash& hash) const {
    const std::lock_guard lock(mutex_);
    return wanted_.contains(hash) && std::chrono::steady_clock::now() - search_began_ < longest_search;
}

OwnMeshes::Cut OwnMeshes::next_to_cut() {
    const std::lock_guard lock(mutex_);
    std::erase_if(wanted_, [this](const ContentHash& hash) { return uncut_.empty() || find(hash); });
    if (wanted_.empty()) {
        return nullptr;
    }
    Cut next = std::move(uncut_.front());
    uncut_.pop_front();
    return next;
}

void OwnMeshes::cut_until_found() {
    while (const Cut cut = next_to_cut()) {
        try {
            const EncodedMesh mesh = cut();
            for (const EncodedPiece& piece : *mesh) {
                pieces_.insert(piece.asset);
            }
        } catch (const std::exception&) { // the file may be no level at all, and the server has what it needs
        }
    }
}

} // namespace sparkwire
