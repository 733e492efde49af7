#include "pmu/encode.h"

#include <ctype.h>
#include <inttypes.h>

enum {
	/** On a box, this event means its fixed counter, or with a umask a free-running one. */
	UNCORE_FIXED_EVENT = 0xff,
	MAX_PORTS = 8,
	OCC_SEL_UNIT = 0x40,
};

/** Units whose PMUs have other names. Each is tried in turn, since they differ by model. */
static const struct unit {
	const char *name, *families[4];
} units[] = {
	{ "UPI LL", { "upi" } },	 { "QPI LL", { "qpi" } },
	{ "CBO", { "cbox" } },		 { "SBO", { "sbox" } },
	{ "iMPH-U", { "arb" } },	 { "NCU", { "clock", "cncu", "cbox_0" } },
	{ "MDF", { "mdf", "mdf_sbo" } },
};

/**
 * The kernel picks a fixed counter by the config. These go by name, since the files of older models
 * count their counters from 1, and have no code that tells them apart.
 */
static const struct fixed_event {
	const char *name;
	uint8_t counter, event, umask;
} fixed_events[] = {
	{ "INST_RETIRED.ANY", 0, 0xc0, 0 },
	{ "CPU_CLK_UNHALTED.THREAD", 1, 0x3c, 0 },
	{ "CPU_CLK_UNHALTED.THREAD_ANY", 1, 0x3c, 0 },
	{ "CPU_CLK_UNHALTED.CORE", 1, 0x3c, 0 },
	{ "CPU_CLK_UNHALTED.REF", 2, 0, 3 },
	{ "TOPDOWN_BAD_SPECULATION.ALL", 4, 0x73, 0 },
	{ "TOPDOWN_FE_BOUND.ALL", 5, 0x9c, 1 },
	{ "TOPDOWN_RETIRING.ALL", 6, 0xc2, 2 },
};

/** Their codes in the files are all zero. The umask is 16 times the kind, plus the port. */
static const struct {
	const char *part_of_name;
	uint8_t umask;
	bool has_port;
} free_running_events[] = {
	{ "BANDWIDTH_IN.PART", 0x20, true }, { "BANDWIDTH_OUT.PART", 0x30, true },
	{ "CLOCKTICKS", 0x10, false },	     { "TOTAL_REQCOUNT", 0x10, false },
	{ "RDCAS_COUNT", 0x20, false },	     { "WRCAS_COUNT", 0x30, false },
};

static const struct {
	uint64_t index;
	const char *field;
} registers[] = {
	{ 0x1a6, "offcore_rsp" },
	{ 0x1a7, "offcore_rsp" },
	{ 0x3f6, "ldlat" },
	{ 0x3f7, "frontend" },
};

/** What goes to a field of the PMU as it is. */
static const struct {
	enum tml_entry_field from;
	const char *to;
} plain_fields[] = {
	{ TML_ENTRY_EDGE_DETECT, "edge" }, { TML_ENTRY_ANY_THREAD, "any" },
	{ TML_ENTRY_INVERT, "inv" },	   { TML_ENTRY_COUNTER_MASK, TML_TERM_THRESHOLD },
	{ TML_ENTRY_EQUAL, "eq" },	   { TML_ENTRY_PORT_MASK, "ch_mask" },
	{ TML_ENTRY_FC_MASK, "fc_mask" },
};

static const struct unit *find_unit(const char *name)
{
	for (size_t i = 0; i < TML_COUNT(units); i++) {
		if (strcasecmp(units[i].name, name) == 0)
			return &units[i];
	}
	return NULL;
}

const char *tml_unit_family(const char *unit, struct tml_arena *arena)
{
	const struct unit *known = find_unit(unit);
	if (known)
		return known->families[0];
	char *family = tml_arena_strdup(arena, unit);
	for (char *c = family; c && *c; c++)
		*c = (char)tolower((unsigned char)*c);
	return family;
}

static const char *boxes_name(const struct tml_catalog_entry *entry, const char *family,
			      struct tml_arena *arena)
{
	if (!entry->is_free_running)
		return tml_arena_printf(arena, "uncore_%s", family);
	// UNC_MC1_RDCAS_COUNT_FREERUN is of the second memory controller alone.
	size_t box = strlen("UNC_MC");
	if (strncasecmp(entry->name, "UNC_MC", box) == 0 &&
	    isdigit((unsigned char)entry->name[box]))
		return tml_arena_printf(arena, "uncore_%s_free_running_%c", family,
					entry->name[box]);
	return tml_arena_printf(arena, "uncore_%s_free_running", family);
}

struct tml_error *tml_entry_boxes(const struct tml_catalog_entry *entry,
				  struct tml_devices *devices, struct tml_pmus *ret,
				  const char **ret_unit_type)
{
	const struct unit *known = find_unit(entry->unit);
	struct unit unit = known ? *known : (struct unit){ 0 };
	unit.families[0] = tml_unit_family(entry->unit, devices->arena);
	const char *usual_name = NULL;
	for (const char *const *family = unit.families; *family; family++) {
		const char *name = boxes_name(entry, *family, devices->arena);
		if (!name)
			return tml_error_nomem();
		TML_TRY(tml_devices_find(devices, name, ret));
		*ret_unit_type = *family;
		if (ret->count)
			return NULL;
		usual_name = usual_name ? usual_name : name;
	}
	return usual_name ? tml_devices_lack(devices, usual_name) : tml_error_nomem();
}

/** A zero needs no field. */
static struct tml_error *set(struct tml_pmu_instance *instance, const char *field, uint64_t value)
{
	struct tml_term term = { .name = field, .value = value };
	return value ? tml_device_set(tml_device_of(instance->pmu), &term, &instance->attr) : NULL;
}

/** For a field of the PMU that Intel splits into a byte and what lies above it. */
static struct tml_error *set_split(struct tml_pmu_instance *instance, const char *field,
				   uint64_t low, uint64_t high)
{
	if (high >> 56 || (high && low >> 8))
		return tml_error_new(TML_ERROR_QUERY,
				     "its %s of %#" PRIx64
				     " does not fit beside the extension %#" PRIx64
				     "; mend the catalogue",
				     field, low, high);
	return set(instance, field, low | high << 8);
}

static struct tml_error *set_umask(const struct tml_catalog_entry *entry,
				   struct tml_pmu_instance *instance)
{
	const uint64_t *fields = entry->fields;
	uint64_t umask = fields[TML_ENTRY_UMASK], extension = fields[TML_ENTRY_UMASK_EXT];
	// On IIO the extension is the upper half of the register, where the masks of ports and
	// classes lie. It repeats them, sometimes incompletely.
	if (fields[TML_ENTRY_PORT_MASK] || fields[TML_ENTRY_FC_MASK])
		return set(instance, "umask", umask);
	if (strcmp(instance->pmu->family, "iio") == 0 && extension <= UINT32_MAX) {
		instance->attr.config |= extension << 32;
		return set(instance, "umask", umask);
	}
	// Before Skylake, the PCU has only the two highest bits of a umask, under another name.
	if (strcmp(instance->pmu->family, "pcu") == 0 && !extension && umask % OCC_SEL_UNIT == 0) {
		const struct tml_term_format *format;
		TML_TRY(tml_device_field(tml_device_of(instance->pmu), "umask", &format));
		if (!format->width)
			return set(instance, "occ_sel", umask / OCC_SEL_UNIT);
	}
	return set_split(instance, "umask", umask, extension);
}

static struct tml_error *set_code(const struct tml_catalog_entry *entry,
				  struct tml_pmu_instance *instance)
{
	TML_TRY(set_split(instance, "event", entry->fields[TML_ENTRY_EVENT_CODE],
			  entry->fields[TML_ENTRY_EXT_SEL]));
	return set_umask(entry, instance);
}

static struct tml_error *unknown_counter(const char *kind)
{
	return tml_error_new(TML_ERROR_QUERY,
			     "the kernel's code for this %s counter is not known; write the event "
			     "as PMU/event=N,umask=N/",
			     kind);
}

static struct tml_error *set_fixed_code(const struct tml_catalog_entry *entry,
					struct tml_pmu_instance *instance)
{
	for (size_t i = 0; i < TML_COUNT(fixed_events); i++) {
		const struct fixed_event *fixed = &fixed_events[i];
		if (strcasecmp(fixed->name, entry->name) != 0)
			continue;
		instance->constraint.fixed = 1U << fixed->counter;
		TML_TRY(set(instance, "event", fixed->event));
		return set(instance, "umask", fixed->umask);
	}
	// The rest are event 0, with a umask that is the counter's number plus one.
	uint64_t umask = entry->fields[TML_ENTRY_UMASK];
	if (!entry->fields[TML_ENTRY_EVENT_CODE] && (!umask || umask > 32))
		return unknown_counter("fixed");
	if (!entry->fields[TML_ENTRY_EVENT_CODE])
		instance->constraint.fixed = 1U << (umask - 1);
	return set_code(entry, instance);
}

static struct tml_error *set_free_running(const struct tml_catalog_entry *entry,
					  struct tml_pmu_instance *instance)
{
	instance->constraint = (struct tml_pmu_constraint){ .is_free_running = true };
	for (size_t i = 0; i < TML_COUNT(free_running_events); i++) {
		const char *part = free_running_events[i].part_of_name;
		const char *found = strcasestr(entry->name, part);
		if (!found)
			continue;
		const char *rest = found + strlen(part);
		uint64_t port = 0;
		if (free_running_events[i].has_port &&
		    (!tml_take_number(&rest, &port) || port >= MAX_PORTS))
			break;
		TML_TRY(set(instance, "event", UNCORE_FIXED_EVENT));
		return set(instance, "umask", free_running_events[i].umask + port);
	}
	return unknown_counter("free-running");
}

static struct tml_error *set_register(const struct tml_catalog_entry *entry,
				      struct tml_pmu_instance *instance)
{
	uint64_t index = entry->fields[TML_ENTRY_MSR_INDEX];
	uint64_t value = entry->fields[TML_ENTRY_MSR_VALUE];
	for (size_t i = 0; i < TML_COUNT(registers); i++) {
		if (registers[i].index == index) {
			instance->constraint.msr = (uint32_t)index;
			return set(instance, registers[i].field, value);
		}
	}
	if (!index && !value)
		return NULL;
	return tml_error_new(TML_ERROR_QUERY,
			     "it needs a value in the register %#" PRIx64 ", for which no field is "
			     "known; write the event as PMU/event=N,umask=N,config1=N/",
			     index);
}

/** Any other filter only names a register that the user may set. */
static struct tml_error *set_filter(const struct tml_catalog_entry *entry,
				    struct tml_pmu_instance *instance)
{
	if (strchr(entry->filter, '='))
		return tml_error_new(TML_ERROR_QUERY,
				     "its Filter is '%s', as in the files of perf's source; use "
				     "those of Intel's perfmon",
				     entry->filter);
	if (strcasecmp(entry->filter, "Filter1") != 0)
		return NULL;
	return set(instance, TML_TERM_FILTER1, entry->fields[TML_ENTRY_FILTER_VALUE]);
}

struct tml_error *tml_entry_encode(const struct tml_catalog_entry *entry,
				   struct tml_pmu_instance *instance)
{
	const uint64_t *fields = entry->fields;
	if (entry->unit && entry->is_free_running)
		return set_free_running(entry, instance);
	if (entry->unit && entry->is_fixed) {
		instance->constraint.fixed = 1;
		instance->attr.config = UNCORE_FIXED_EVENT;
		return NULL;
	}
	uint64_t no_smt = fields[TML_ENTRY_COUNTER_HT_OFF];
	instance->period = fields[TML_ENTRY_SAMPLE_AFTER_VALUE];
	instance->constraint = (struct tml_pmu_constraint){
		.counters = fields[TML_ENTRY_COUNTER],
		.counters_no_smt = no_smt ? no_smt : fields[TML_ENTRY_COUNTER],
		.is_taken_alone = fields[TML_ENTRY_TAKEN_ALONE],
	};
	TML_TRY(entry->is_fixed ? set_fixed_code(entry, instance) : set_code(entry, instance));
	for (size_t i = 0; i < TML_COUNT(plain_fields); i++)
		TML_TRY(set(instance, plain_fields[i].to, fields[plain_fields[i].from]));
	TML_TRY(set_register(entry, instance));
	return set_filter(entry, instance);
}
