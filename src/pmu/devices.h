/** The PMUs of a sysfs tree, with their fields and aliases. Each file is read on first need. */
#pragma once

#include "pmu/format.h"
#include "pmu/resolve.h"
#include "pmu/terms.h"

struct tml_device_field {
	const char *name;
	struct tml_term_format format;
};

/** What lies behind every `struct tml_pmu`. */
struct tml_device {
	struct tml_pmu pmu;
	struct tml_arena *arena;
	const char *folder;
	bool is_read;	 /**< Until then, `pmu` has only its names. */
	bool is_offline; /**< All of its CPUs are. */
	bool has_listed_aliases;
	TML_VEC(struct tml_device_field) fields; /**< Those that were asked for. */
	struct tml_sysfs_names aliases;
};

static inline struct tml_device *tml_device_of(const struct tml_pmu *pmu)
{
	return TML_CONTAINER(pmu, struct tml_device, pmu);
}

struct tml_devices {
	struct tml_arena *arena;
	const char *folder;
	/** Their types are fixed, so they serve without sysfs. `no_cpu` is not among `all`. */
	struct tml_device software, tracepoint, no_cpu;
	TML_VEC(const struct tml_pmu *) all; /**< By family and box. Empty until it is listed. */
	TML_VEC(const struct tml_pmu *) cores;
	bool has_listed_cores;
};

/** @p devices must not move. Release it, whatever the result. */
struct tml_error *tml_devices_init(struct tml_devices *devices, const char *sysfs,
				   struct tml_arena *arena);
void tml_devices_deinit(struct tml_devices *devices);

/** Call tml_device_read() before using more of one than its names and aliases. */
struct tml_error *tml_devices_list(struct tml_devices *devices, struct tml_pmus *ret);

/** See tml_platform_pmus(). */
struct tml_error *tml_devices_find(struct tml_devices *devices, const char *name,
				   struct tml_pmus *ret);

/** See tml_platform_core_pmus(). */
struct tml_error *tml_devices_cores(struct tml_devices *devices, struct tml_pmus *ret);

/** The TML_ERROR_MISSING for a PMU that is not there. */
TML_NEW_ERROR struct tml_error *tml_devices_lack(struct tml_devices *devices, const char *name);

struct tml_error *tml_device_read(struct tml_device *device);

/** @param[out] ret Its width is 0 if there is no such field. It lives until the next call. */
struct tml_error *tml_device_field(struct tml_device *device, const char *name,
				   const struct tml_term_format **ret);

/** A field that is absent, or too narrow for the value, is TML_ERROR_QUERY. */
struct tml_error *tml_device_set(struct tml_device *device, const struct tml_term *term,
				 struct perf_event_attr *attr);

/** Fills `aliases`. */
struct tml_error *tml_device_list_aliases(struct tml_device *device);

/** @param[out] ret The alias that is @p name but for case, or NULL. */
struct tml_error *tml_device_find_alias(struct tml_device *device, const char *name,
					const char **ret);

/** Gives @p instance the bits, the scale and the unit of an @p alias that exists. */
struct tml_error *tml_device_apply_alias(struct tml_device *device, const char *alias,
					 struct tml_pmu_instance *instance);
