/** The input is a byte that chooses a plan, and then a record, which is read as each type. */
#include "fuzz/fuzz.h"
#include "record/sample/record.h"

static void check_within(struct tml_words part, struct tml_words whole)
{
	if (part.count &&
	    (part.data < whole.data || part.data + part.count > whole.data + whole.count))
		abort();
}

static void check_string(const char *string, struct tml_words whole)
{
	if (string + strlen(string) >= (const char *)(whole.data + whole.count))
		abort();
}

static void read_sample(const struct tml_record *record, uint8_t choice)
{
	const char *machine = choice & 1 ? "aarch64" : "x86_64";
	struct tml_sample_plan plan = { .copy_size = choice & 2, .counts_losses = choice & 4 };
	plan.registers = plan.copy_size ? tml_registers_for_unwinding(machine)
					: tml_registers_for_frames(machine);
	struct tml_sample_record sample;
	if (!tml_record_sample(&plan, record, choice & 8, &sample))
		return;
	struct tml_words group = { sample.group.values, sample.group.count * sample.group.stride };
	const struct tml_words parts[] = { group, sample.kernel_stack, sample.user_stack,
					   sample.registers, sample.stack_copy };
	for (size_t i = 0; i < TML_COUNT(parts); i++)
		check_within(parts[i], record->body);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (size <= sizeof(uint64_t))
		return 0;
	size_t count = (size - 1) / sizeof(uint64_t);
	TML_AUTO_FREE uint64_t *words = malloc(count * sizeof(*words));
	if (!words)
		abort();
	memcpy(words, data + 1, count * sizeof(*words));
	struct tml_record record;
	if (!tml_record_parse((struct tml_words){ words, count }, &record))
		return 0;
	read_sample(&record, data[0]);
	struct tml_mapping_record mapping;
	if (tml_record_mapping(&record, &mapping))
		check_string(mapping.path, record.body);
	struct tml_task task;
	const char *name;
	if (tml_record_name(&record, &task, &name))
		check_string(name, record.body);
	uint64_t lost;
	tml_record_child(&record, &task);
	tml_record_loss(&record, &lost);
	return 0;
}
