#include "kernel/power.h"

#include "kernel/tap.h"

// The fields of the taps.
// clang-format off
enum { STATE, CPU, FIELD_COUNT };
// clang-format on

static size_t track_index(size_t cpu, enum tml_power_kind kind)
{
	return cpu * TML_POWER_KIND_COUNT + kind;
}

static void end_interval(struct tml_power_pass *self, size_t index)
{
	struct tml_power_track *track = &self->tracks.data[index];
	int64_t now_ns = self->pass.machine->clock_ns;
	const struct tml_power_state state = { (int32_t)(index / TML_POWER_KIND_COUNT),
					       index % TML_POWER_KIND_COUNT, track->value };
	if (track->is_traced && track->since_ns < now_ns)
		self->on_interval(self, state, (struct tml_range){ track->since_ns, now_ns });
	track->since_ns = now_ns;
}

static void change(struct tml_power_pass *self, size_t index, int64_t value)
{
	if (self->tracks.data[index].value == value)
		return;
	end_interval(self, index);
	self->tracks.data[index].value = value;
}

static void set_state(struct tml_power_pass *self, const struct tml_tapped *tapped,
		      enum tml_power_kind kind, int64_t value)
{
	struct tml_machine *m = self->pass.machine;
	uint32_t cpu = (uint32_t)tapped->fields[CPU]->u;
	size_t index = track_index(cpu, kind);
	if (cpu >= TML_MAX_CPUS || !tml_id_list_allows(&self->pass.request->cpus, cpu) ||
	    !tml_machine_ensure(m, tml_vec_cover(&self->tracks, index)))
		return;
	if (!self->tracks.data[index].is_traced)
		self->tracks.data[index] =
			(struct tml_power_track){ true, TML_POWER_UNKNOWN, m->counted.begin_ns };
	change(self, index, value);
}

static void on_frequency(void *context, const struct tml_tapped *tapped)
{
	struct tml_power_pass *self = context;
	int64_t khz = (uint32_t)tapped->fields[STATE]->u;
	set_state(self, tapped, TML_POWER_FREQUENCY,
		  self->pass.machine->open_holes.count ? TML_POWER_UNKNOWN : khz * 1000);
}

static bool is_in_hole(const struct tml_machine *m, int32_t cpu)
{
	for (size_t i = 0; m->open_holes.count && i < m->open_holes.capacity; i++) {
		struct tml_map_entry hole = m->open_holes.entries[i];
		if (hole.value && ((int32_t)hole.key == cpu || (int32_t)hole.key == TML_NO_CPU))
			return true;
	}
	return false;
}

static void on_idle(void *context, const struct tml_tapped *tapped)
{
	struct tml_power_pass *self = context;
	set_state(self, tapped, TML_POWER_IDLE,
		  is_in_hole(self->pass.machine, (int32_t)tapped->fields[CPU]->i)
			  ? TML_POWER_UNKNOWN
			  : (int32_t)tapped->fields[STATE]->u);
}

/** Only a CPU itself tells that it idles, but any may change the frequency of any other. */
void tml_power_on_hole(void *pass, int32_t cpu)
{
	struct tml_power_pass *self = pass;
	for (size_t i = 0; i < self->tracks.count; i++) {
		if (i % TML_POWER_KIND_COUNT == TML_POWER_FREQUENCY || cpu == TML_NO_CPU ||
		    i == track_index((size_t)cpu, TML_POWER_IDLE))
			change(self, i, TML_POWER_UNKNOWN);
	}
}

enum tml_power_kind tml_power_kind_of(const struct tml_event_class *class)
{
	const char *name = tml_tracepoint_name(class);
	const char *unprefixed = tml_after_prefix(name, "power_");
	name = unprefixed ? unprefixed : name;
	return strcmp(name, "cpu_frequency") == 0 ? TML_POWER_FREQUENCY
	       : strcmp(name, "cpu_idle") == 0	  ? TML_POWER_IDLE
						  : TML_POWER_KIND_COUNT;
}

struct tml_error *tml_power_attach(struct tml_pass *pass)
{
	for (size_t i = 0; i < pass->source->class_count; i++) {
		enum tml_power_kind kind = tml_power_kind_of(&pass->source->classes[i]);
		const struct tml_tap tap = {
			kind == TML_POWER_FREQUENCY ? on_frequency : on_idle,
			pass,
			.fields = { [STATE].name = "state", [CPU].name = "cpu_id" },
			.required = FIELD_COUNT,
		};
		if (kind != TML_POWER_KIND_COUNT)
			TML_TRY(tml_machine_tap(pass->machine, pass->source, i, &tap));
	}
	return NULL;
}

struct tml_error *tml_power_open(const struct tml_pass_spec *spec, struct tml_source *source,
				 const struct tml_request *request, struct tml_cursor **ret)
{
	if (tml_request_filters_threads(request))
		return tml_error_new(TML_ERROR_USAGE,
				     "%s is about CPUs, not threads; leave out --pid, --tid and "
				     "--comm, or use --cpu",
				     spec->table->name);
	return tml_pass_open(spec, source, request, ret);
}

struct tml_error *tml_power_conclude(struct tml_pass *pass, size_t *ret_count)
{
	struct tml_power_pass *self = (struct tml_power_pass *)pass;
	for (size_t i = 0; i < self->tracks.count; i++)
		end_interval(self, i);
	*ret_count = 0;
	return NULL;
}

void tml_power_deinit(struct tml_pass *pass)
{
	tml_vec_deinit(&((struct tml_power_pass *)pass)->tracks);
}

struct tml_cell *tml_power_cells(struct tml_power_state state, struct tml_cell *cells)
{
	bool is_known = state.value != TML_POWER_UNKNOWN, is_idle = state.kind == TML_POWER_IDLE;
	*cells++ = tml_cell_int(state.cpu);
	*cells++ = tml_cell_string(is_idle ? "idle" : "frequency");
	*cells++ = tml_cell_if(is_known && !is_idle, tml_cell_uint((uint64_t)state.value));
	*cells++ = tml_cell_if(is_known && is_idle, tml_cell_int(state.value));
	return cells;
}
