#include "shared/platform/windows/access.hpp"

#include "shared/platform/file_handle.hpp"
#include "shared/platform/windows/system.hpp"

#include <aclapi.h>
#include <sddl.h>

#include <array>
#include <memory>

namespace sparkwire::windows {
namespace {

using LocalMemory = std::unique_ptr<void, decltype(&LocalFree)>;

/// This process's user, or whoever owns the files that it creates. For an administrator, the two differ.
class TokenSid {
public:
    explicit TokenSid(TOKEN_INFORMATION_CLASS which) {
        HANDLE token = nullptr;
        OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token);
        DWORD size = 0;
        GetTokenInformation(token, which, answer_.data(), sizeof answer_, &size);
        CloseHandle(token);
    }

    /// Both kinds of answer begin with a pointer to it.
    [[nodiscard]] PSID get() const { return answer_[0]; }

    [[nodiscard]] bool is(PSID other) const {
        return get() != nullptr && other != nullptr && EqualSid(get(), other);
    }

private:
    std::array<PSID, 32> answer_{};
};

const TokenSid& this_user() {
    static const TokenSid user(TokenUser);
    return user;
}

bool is_this_user(PSID sid) {
    static const TokenSid default_owner(TokenOwner);
    return this_user().is(sid) || default_owner.is(sid);
}

bool admits_others(const ACL* list) {
    for (DWORD i = 0; list != nullptr && i < list->AceCount; ++i) {
        ACCESS_ALLOWED_ACE* entry = nullptr;
        if (!GetAce(const_cast<ACL*>(list), i, reinterpret_cast<void**>(&entry))) {
            return true;
        }
        if (entry->Header.AceType == ACCESS_DENIED_ACE_TYPE ||
            (entry->Header.AceFlags & INHERIT_ONLY_ACE) != 0) {
            continue;
        }
        PSID sid = &entry->SidStart;
        if (entry->Header.AceType != ACCESS_ALLOWED_ACE_TYPE ||
            !(this_user().is(sid) || IsWellKnownSid(sid, WinLocalSystemSid) ||
              IsWellKnownSid(sid, WinBuiltinAdministratorsSid))) {
            return true;
        }
    }
    return list == nullptr;
}

/// If the user is unknown, it admits nobody.
PSECURITY_DESCRIPTOR make_private_descriptor() {
    std::wstring text = L"D:P";
    if (wchar_t* user = nullptr;
        this_user().get() != nullptr && ConvertSidToStringSidW(this_user().get(), &user)) {
        const LocalMemory owned(user, LocalFree);
        text += L"(A;;FA;;;" + std::wstring(user) + L")";
    }
    PSECURITY_DESCRIPTOR descriptor = nullptr;
    if (!ConvertStringSecurityDescriptorToSecurityDescriptorW(text.c_str(), SDDL_REVISION_1, &descriptor,
                                                              nullptr)) {
        throw std::bad_alloc();
    }
    return descriptor;
}

} // namespace

SECURITY_ATTRIBUTES* private_attributes() {
    static SECURITY_ATTRIBUTES attributes{sizeof attributes, make_private_descriptor(), FALSE};
    return &attributes;
}

bool make_private(HANDLE file) {
    const FileHandle again(HandleToLong(ReOpenFile(
        file, READ_CONTROL | WRITE_DAC, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, 0)));
    return check(again &&
                 SetKernelObjectSecurity(LongToHandle(again.descriptor()),
                                         DACL_SECURITY_INFORMATION | PROTECTED_DACL_SECURITY_INFORMATION,
                                         private_attributes()->lpSecurityDescriptor));
}

FileAccess access_to(HANDLE file) {
    PSID owner = nullptr;
    ACL* list = nullptr;
    PSECURITY_DESCRIPTOR descriptor = nullptr;
    if (GetSecurityInfo(file, SE_FILE_OBJECT, OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION, &owner,
                        nullptr, &list, nullptr, &descriptor) != ERROR_SUCCESS) {
        return {};
    }
    const LocalMemory owned(descriptor, LocalFree);
    return {.is_ours = is_this_user(owner), .is_private = !admits_others(list)};
}

} // namespace sparkwire::windows
