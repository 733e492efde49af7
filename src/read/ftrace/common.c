#include "read/ftrace/common.h"

#include "base/intern.h"

const struct tml_type tml_ftrace_text_type = { .kind = TML_TYPE_TEXT };

const struct tml_type tml_ftrace_instance_scope = {
	TML_TYPE_STRUCT,
	.members = &(const struct tml_member){ "instance", &tml_ftrace_text_type },
	.member_count = 1,
};

struct tml_error *tml_ftrace_check_instances(const struct tml_source *source,
					     const struct tml_monitor *monitor)
{
	TML_AUTO(tml_intern_deinit) struct tml_intern names = { 0 };
	TML_AUTO(tml_map_deinit) struct tml_map channels = { 0 }; // plus one, by name
	for (size_t i = 0; i < source->class_count; i++) {
		const struct tml_event_class *class = &source->classes[i];
		uint32_t name = tml_intern_add(&names, tml_text_of(class->name));
		uint64_t other = tml_map_get(&channels, name);
		if (!name || !tml_map_set(&channels, name, class->channel + 1))
			return tml_error_nomem();
		if (other && other != class->channel + 1 && strcmp(class->name, "print") != 0) {
			tml_warn(monitor,
				 "%s: several instances recorded %s, and tables count each copy; "
				 "enable an event in one instance only",
				 class->recording->path, class->name);
			break;
		}
	}
	return NULL;
}
