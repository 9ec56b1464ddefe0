// What the readers of the families of command share.
#pragma once

#include "shared/commands/command_json.hpp"

namespace sparkwire {

Position read_position(const Json& json);
Audience read_audience(const Json& json);
AttitudeChange read_angles_and_scale(Fields& fields);
Falloff read_falloff(const Json& json);
Bytes read_base64(const Json& json);

/// A frame that "sparkwire log dump" wrote.
Frame read_dumped(const Json& json);

/// The fields that say how an effect is played, but not where or which.
void read_play_options(Fields& fields, EmitCommand& emitter);

/// A number from `least` to `most`.
float read_real(const Json& json, float least, float most);

/// `fields` are those of a "block" command, but for its name.
BlockCommand read_block_type(const std::string& name, Fields& fields, bool is_item);

Command read_block(Fields& fields);
Command read_item(Fields& fields);
Command read_blocks(Fields& fields);
Command read_chunk(Fields& fields);
Command read_unload(Fields& fields);
Command read_place(Fields& fields);
Command read_carve(Fields& fields);
Command read_break(Fields& fields);
Command read_attractor(Fields& fields);
Command read_collider(Fields& fields);
Command read_close(Fields& fields);
Command read_restore(Fields& fields);

} // namespace sparkwire
