#include "base/workers.h"

#include <sched.h>

// Beyond this, reading is bound by memory bandwidth and each thread only adds buffers.
enum {
	MAX_DEFAULT_JOBS = 16
};

uint32_t tml_default_jobs(void)
{
	cpu_set_t cpus;
	if (sched_getaffinity(0, sizeof(cpus), &cpus) < 0)
		return MAX_DEFAULT_JOBS; // more CPUs than the set holds
	int count = CPU_COUNT(&cpus);
	return (uint32_t)TML_MIN(count, MAX_DEFAULT_JOBS);
}

void tml_workers_start(struct tml_workers *workers, size_t count, void *(*run)(void *), void *arg)
{
	if (!tml_vec_reserve(&workers->threads, count))
		return;
	while (workers->threads.count < count &&
	       pthread_create(&workers->threads.data[workers->threads.count], NULL, run, arg) == 0)
		workers->threads.count++;
}

void tml_workers_join(struct tml_workers *workers)
{
	tml_vec_each(thread, &workers->threads)
		pthread_join(*thread, NULL);
	tml_vec_deinit(&workers->threads);
}
