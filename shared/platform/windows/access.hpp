// Who may open a file. Sparkwire knows only two answers: this user alone, or others as well.
#pragma once

#include <windows.h>

namespace sparkwire::windows {

/// For creating a file or a folder that only this user can open. It inherits nothing from its folder.
SECURITY_ATTRIBUTES* private_attributes();

/// The same for a file that is open already. If it fails, `errno` says why.
bool make_private(HANDLE file);

struct FileAccess {
    bool is_ours = false;
    bool is_private = false; ///< only this user, the system and administrators can open it
};

FileAccess access_to(HANDLE file);

} // namespace sparkwire::windows
