/** What counting needs of a platform, and `pmu resolve` does not print. */
#include "pmu/mapfile.h"
#include "pmu/resolve.h"
#include "support/unit.h"

#include "machines.h"

static const struct tml_resolve_opts perfmon = { .dialect = TML_DIALECT_PERFMON };

static struct tml_platform *open_machine(size_t index)
{
	struct tml_platform *platform = NULL;
	assert_ok(tml_platform_open(&machines[index], &platform));
	return platform;
}

static void cpuinfo_is_decimal_and_an_id_is_hex(void **state)
{
	(void)state;
	static const char cpuinfo[] = "processor\t: 0\nvendor_id\t: GenuineIntel\ncpu family\t: 6\n"
				      "model name\t: 9\nmodel\t\t: 85\nstepping\t: 11\n";
	struct tml_cpu_model cpu, earlier, later;
	assert_true(tml_cpu_model_of_cpuinfo(cpuinfo, &cpu));
	assert_true(tml_cpu_model_parse("GenuineIntel-6-55-[01234]", &earlier));
	assert_true(tml_cpu_model_parse("GenuineIntel-6-55-[56789ABCDEF]", &later));
	assert_false(tml_cpu_model_matches(&earlier, &cpu));
	assert_true(tml_cpu_model_matches(&later, &cpu));
	assert_false(tml_cpu_model_of_cpuinfo("processor\t: 0\nCPU part\t: 0xd0c\n", &cpu));
}

static void topology_places_each_cpu(void **state)
{
	(void)state;
	TML_AUTO(tml_platform_drop) struct tml_platform *platform = open_machine(SERVER);
	const struct tml_topology *topology;
	assert_ok(tml_platform_topology(platform, &topology));
	assert_int_equal(topology->cpu_count, 8);
	assert_int_equal(topology->core_count, 4);
	assert_int_equal(topology->socket_count, 2);
	assert_int_equal(topology->threads_per_core, 2);
	assert_int_equal(tml_topology_cpu(topology, 7)->socket, 1);
	assert_int_equal(tml_topology_cpu(topology, 7)->core, 3);
	assert_null(tml_topology_cpu(topology, 8));
}

static void an_event_knows_its_counters(void **state)
{
	(void)state;
	static const struct {
		const char *name;
		struct tml_pmu_constraint is;
	} cases[] = {
		{ "UOPS_ISSUED.ANY", { .counters = 0xff } },
		{ "INST_RETIRED.ANY", { .fixed = 1 } },
		{ "INST_RETIRED.ANY:c1", { 0 } },
		{ "CPU_CLK_UNHALTED.REF_TSC", { .fixed = 4 } },
		{ "slots", { .fixed = 8 } },
		{ "cpu/event=0,umask=0x81/", { .needs_slots = true } },
		{ "OCR.READS.L3_MISS", { .counters = 0xf, .msr = 0x1a6 } },
		{ "MEM_TRANS_RETIRED.GT_4",
		  { .counters = 0xf, .msr = 0x3f6, .is_taken_alone = true } },
	};
	TML_AUTO(tml_platform_drop) struct tml_platform *platform = open_machine(SERVER);
	for (size_t i = 0; i < TML_COUNT(cases); i++) {
		struct tml_pmu_event event;
		assert_ok(tml_pmu_resolve(platform, cases[i].name, &perfmon, &event));
		const struct tml_pmu_constraint *got = &event.instances->constraint,
						*is = &cases[i].is;
		if (got->counters != is->counters || got->fixed != is->fixed ||
		    got->msr != is->msr || got->needs_slots != is->needs_slots ||
		    got->is_taken_alone != is->is_taken_alone)
			fail_msg("%s", cases[i].name);
	}
}

static void a_scope_refuses_the_other_kind(void **state)
{
	(void)state;
	static const struct tml_resolve_opts core = { .scope = TML_PMU_SCOPE_CORE };
	static const struct tml_resolve_opts uncore = { .scope = TML_PMU_SCOPE_UNCORE };
	TML_AUTO(tml_platform_drop) struct tml_platform *platform = open_machine(SERVER);
	struct tml_pmu_event event;
	// This one is uncore although the machine has no box for it.
	assert_error(tml_pmu_resolve(platform, "UNC_U_EVENT_MSG.DOORBELL", &core, &event),
		     TML_ERROR_QUERY, "it is an uncore event");
	assert_error(tml_pmu_resolve(platform, "energy-pkg", &core, &event), TML_ERROR_QUERY,
		     "it is an uncore event");
	assert_error(tml_pmu_resolve(platform, "UOPS_ISSUED.ANY", &uncore, &event), TML_ERROR_QUERY,
		     "it is a core event");
	assert_ok(tml_pmu_resolve(platform, "unc_upi_txl_flits.all_data", &uncore, &event));
	assert_string_equal(event.name, "UNC_UPI_TxL_FLITS.ALL_DATA");
	assert_string_equal(event.unit_type, "upi");
}

static void a_hybrid_event_runs_on_its_own_cores(void **state)
{
	(void)state;
	TML_AUTO(tml_platform_drop) struct tml_platform *platform = open_machine(HYBRID);
	struct tml_pmu_event event;
	assert_ok(tml_pmu_resolve(platform, "INST_RETIRED.ANY", &perfmon, &event));
	assert_int_equal(event.instance_count, 2);
	for (uint32_t cpu = 0; cpu < 4; cpu++) {
		assert_int_equal(tml_pmu_runs_on(&event.instances[0], cpu), cpu < 2);
		assert_int_equal(tml_pmu_runs_on(&event.instances[1], cpu), cpu >= 2);
	}
	static const struct tml_resolve_opts atom = { .core_pmu = "cpu_atom" };
	assert_ok(tml_pmu_resolve(platform, "INST_RETIRED.ANY", &atom, &event));
	assert_int_equal(event.instance_count, 1);
	assert_string_equal(event.instances->pmu->name, "cpu_atom");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(cpuinfo_is_decimal_and_an_id_is_hex),
		cmocka_unit_test(topology_places_each_cpu),
		cmocka_unit_test(an_event_knows_its_counters),
		cmocka_unit_test(a_scope_refuses_the_other_kind),
		cmocka_unit_test(a_hybrid_event_runs_on_its_own_cores),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
