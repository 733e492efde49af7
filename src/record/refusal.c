#include "record/refusal.h"

#include <errno.h>

#include "record/syscall.h"

#define ANY_THREAD_BIT (UINT64_C(1) << 21)

/** The highest kernel.perf_event_paranoid at which anybody may open the event. */
static int paranoia_allowing(const struct tml_counter_spec *spec, const char **ret_forbidden)
{
	const struct perf_event_attr *attr = &spec->attr;
	if (attr->type == PERF_TYPE_TRACEPOINT && attr->sample_type & PERF_SAMPLE_RAW) {
		*ret_forbidden = "reading the fields of tracepoints";
		return -1;
	}
	if (spec->tid < 0 || (attr->type == PERF_TYPE_RAW && attr->config & ANY_THREAD_BIT)) {
		*ret_forbidden = "measuring a whole CPU";
		return 0;
	}
	*ret_forbidden = attr->exclude_kernel ? "all measuring" : "measuring kernel mode";
	return attr->exclude_kernel ? 2 : 1;
}

static void explain_denial(const struct tml_counter_spec *spec, struct tml_buf *why)
{
	const char *forbidden;
	int allowing = paranoia_allowing(spec, &forbidden), paranoia = allowing;
	tml_sys_perf_paranoia(&paranoia);
	if (paranoia > allowing)
		tml_buf_printf(why,
			       "kernel.perf_event_paranoid is %d, which forbids %s; run 'sysctl "
			       "kernel.perf_event_paranoid=%d' as root, or grant CAP_PERFMON",
			       paranoia, forbidden, allowing);
	else
		tml_buf_puts(why, "the process is another user's, or a security module forbids it; "
				  "run as its owner, or grant CAP_PERFMON");
}

static const char *explain_absence(const struct perf_event_attr *attr)
{
	switch (attr->type) {
	case PERF_TYPE_HARDWARE:
	case PERF_TYPE_HW_CACHE:
	case PERF_TYPE_RAW:
		return "the CPU lacks the event, or the machine exposes no hardware counters (PMU), "
		       "as in most virtual machines; turn on the guest's PMU, or use a software "
		       "event such as task-clock";
	default:
		return "the kernel has no such event; see 'tracemill pmu list'";
	}
}

static const char *explain_invalid(const struct tml_counter_spec *spec)
{
	const struct perf_event_attr *attr = &spec->attr;
	if (spec->leader_fd >= 0)
		return "the kernel will not add it to its group, which may need more counters than "
		       "there are; split the group, or try the event alone";
	if (attr->precise_ip)
		return "the PMU cannot measure it so precisely; use fewer p modifiers";
	if (attr->sample_period)
		return "its PMU cannot sample it in this way; try to count it, or sample cpu-clock";
	if (attr->exclude_kernel || attr->exclude_user)
		return "its PMU refuses the encoding, or cannot tell modes apart; try it without "
		       "modifiers";
	return "its PMU refuses the encoding; check that the event is meant for this CPU";
}

/** Returns NULL if the errno says it all. */
static const char *explain(const struct tml_counter_spec *spec)
{
	switch (spec->refusal) {
	case EPERM:
		return "perf_event_open is not permitted, as under a container's seccomp filter; "
		       "start the container with '--cap-add PERFMON', or run as root outside it";
	case ENOSYS:
		return "the kernel or its sandbox has no perf_event_open; use a kernel with "
		       "CONFIG_PERF_EVENTS, or leave the container";
	case ENOENT:
		return explain_absence(&spec->attr);
	case ENODEV:
		return "the CPU is offline or lacks the feature; choose another CPU or event";
	case ENXIO:
		return "it needs a register that the machine does not expose, as is common in "
		       "virtual machines; measure on the host, or choose another event";
	case EBUSY:
		return "another program has the PMU to itself; try again when that has ended";
	case EINVAL:
	case EOPNOTSUPP:
		return explain_invalid(spec);
	case E2BIG:
		return "the kernel is too old for its attributes, or its group is too large; use "
		       "fewer qualifiers or members";
	default:
		return NULL;
	}
}

bool tml_refusal_describe(const struct tml_counter_spec *spec, struct tml_buf *why)
{
	const char *text = explain(spec);
	if (text)
		tml_buf_puts(why, text);
	else if (spec->refusal == EACCES)
		explain_denial(spec, why);
	else
		return false;
	return true;
}

struct tml_error *tml_refusal_explain(const struct tml_counter_spec *spec)
{
	TML_AUTO(tml_buf_deinit) struct tml_buf why = { 0 };
	if (!tml_refusal_describe(spec, &why))
		return tml_error_os(spec->refusal, "cannot open %s", spec->name);
	const char *text = tml_buf_string(&why);
	TML_TRY(tml_buf_check(&why));
	return tml_error_new(TML_ERROR_MISSING, "cannot open %s: %s", spec->name, text);
}
