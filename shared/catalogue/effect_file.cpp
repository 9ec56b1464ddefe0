#include "shared/catalogue/effect_file.hpp"

#include "shared/asset/file.hpp"
#include "shared/import/bedrock.hpp"
#include "shared/import/native.hpp"
#include "shared/text/limits.hpp"
#include "shared/text/wording.hpp"

namespace sparkwire {

EffectFile::EffectFile(Origin origin, const Files& files)
    : origin_(std::move(origin)),
      json_(Json::parse(as_text(files.read(origin_.file, limits::effect_file_bytes)),
                        Location::of_file(origin_.file.string()), &repeated_keys_)) {}

bool EffectFile::is_effect() const {
    return is_bedrock_effect(json_) || is_native_effect(json_);
}

std::string EffectFile::name() const {
    const Json* own = json_.find("name");
    const std::string identifier = is_bedrock_effect(json_) ? bedrock_identifier(json_)
                                   : own != nullptr         ? read_name(*own)
                                                            : "";
    return identifier.empty() ? stem(*json_.where().file) : identifier;
}

void EffectFile::refuse_repeated_keys() const {
    if (!repeated_keys_.empty() && !is_bedrock_effect(json_)) {
        throw Error(repeated_keys_.front());
    }
}

Imported EffectFile::import(Library& library, const Location& model) const {
    refuse_repeated_keys();
    Imported imported =
        is_bedrock_effect(json_) ? import_bedrock(json_, library, model) : import_native(json_, library);
    for (const std::string& message : repeated_keys_) {
        imported.warnings.push_back(message + "; the last one counts");
    }
    return imported;
}

} // namespace sparkwire
