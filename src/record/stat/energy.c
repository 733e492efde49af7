#include "record/stat/energy.h"

#include <stdio.h>
#include <strings.h>

#include "model/measure.h"

#define ALL "energy"

struct source {
	struct tml_stat_source source;
	const char *name;
	enum tml_rapl_domain domain; /**< TML_RAPL_DOMAINS: each, and their total. */
};

static void give_up(struct tml_stat *stat, struct tml_error *err, const char *gap)
{
	tml_stat_gaps_add(&stat->gaps, ALL, tml_error_message(err));
	tml_error_destroy(err);
	tml_rapl_close(TML_TAKE(stat->energy.rapl));
	stat->energy.gap = gap;
}

struct tml_error *tml_stat_want_energy(struct tml_stat *stat)
{
	struct tml_stat_energy *energy = &stat->energy;
	if (energy->is_wanted)
		return NULL;
	energy->is_wanted = true;
	struct tml_error *err = tml_rapl_open(stat->opts.platform, &energy->rapl);
	if (err) {
		give_up(stat, err, "no meter to read");
		return NULL;
	}
	tml_vec_each(zone, &energy->rapl->zones) {
		if (!tml_vec_push(&energy->zones, *zone) || !tml_vec_push(&energy->before, 0))
			return tml_error_nomem();
	}
	return NULL;
}

void tml_stat_energy_poll(struct tml_stat *stat)
{
	struct tml_error *err = stat->energy.rapl ? tml_rapl_poll(stat->energy.rapl) : NULL;
	if (err)
		give_up(stat, err, "the meter failed");
}

void tml_stat_energy_read(struct tml_stat *stat)
{
	struct tml_stat_energy *energy = &stat->energy;
	tml_stat_energy_poll(stat);
	if (!energy->rapl)
		return;
	// No running machine uses nothing: the period was too short, or a hypervisor fakes the
	// meter.
	energy->gap = "the meters stood still";
	for (size_t i = 0; i < energy->zones.count; i++) {
		unsigned __int128 total = energy->rapl->zones.data[i].picojoules;
		energy->zones.data[i].picojoules = total - energy->before.data[i];
		energy->before.data[i] = total;
		if (energy->zones.data[i].picojoules)
			energy->gap = NULL;
	}
}

void tml_stat_energy_deinit(struct tml_stat_energy *energy)
{
	tml_rapl_close(energy->rapl);
	tml_vec_deinit(&energy->zones);
	tml_vec_deinit(&energy->before);
}

static struct tml_stat_line line_of(const struct tml_stat_energy *energy, const char *name,
				    unsigned __int128 picojoules)
{
	return (struct tml_stat_line){
		.name = name,
		.unit = "J",
		.gap = energy->gap,
		.value = (long double)picojoules / TML_ENERGY_SCALE,
		.note = "all processes",
		.role = TML_ROLE_ENERGY,
	};
}

static bool has_domain(const struct tml_stat_energy *energy, enum tml_rapl_domain domain)
{
	tml_vec_each(zone, &energy->zones) {
		if (zone->domain == domain)
			return true;
	}
	return false;
}

bool tml_stat_energy_of(const struct tml_stat_energy *energy, enum tml_rapl_domain domain,
			long double *ret)
{
	*ret = 0;
	tml_vec_each(zone, &energy->zones) {
		if (zone->domain == domain)
			*ret += (long double)zone->picojoules / TML_ENERGY_SCALE;
	}
	return has_domain(energy, domain);
}

/** Cores and graphics are within a package, and everything is within the platform. */
static struct tml_stat_line total_line(const struct tml_stat_energy *energy)
{
	bool is_of_packages = has_domain(energy, TML_RAPL_PACKAGE);
	unsigned __int128 picojoules = 0;
	tml_vec_each(zone, &energy->zones) {
		if (is_of_packages
			    ? zone->domain == TML_RAPL_PACKAGE || zone->domain == TML_RAPL_RAM
			    : zone->domain == TML_RAPL_PLATFORM)
			picojoules += zone->picojoules;
	}
	struct tml_stat_line line = line_of(energy, ALL, picojoules);
	line.note = !is_of_packages		       ? "all processes; psys"
		    : has_domain(energy, TML_RAPL_RAM) ? "all processes; pkg and ram"
						       : "all processes; pkg";
	if (!line.gap && !is_of_packages && !has_domain(energy, TML_RAPL_PLATFORM))
		line.gap = "no meter covers a package";
	return line;
}

static struct tml_error *add_lines(struct tml_stat_source *source, struct tml_stat *stat,
				   struct tml_stat_lines *lines)
{
	const struct source *self = TML_CONTAINER(source, struct source, source);
	const struct tml_stat_energy *energy = &stat->energy;
	bool is_all = self->domain == TML_RAPL_DOMAINS;
	if (is_all)
		tml_stat_lines_add(lines, total_line(energy));
	else if (!has_domain(energy, self->domain))
		tml_stat_lines_add(lines, (struct tml_stat_line){ .name = self->name,
								  .unit = "J",
								  .gap = "no meter to read" });
	tml_vec_each(zone, &energy->zones) {
		if (!is_all && zone->domain != self->domain)
			continue;
		const char *name = is_all ? tml_rapl_event_names[zone->domain] : self->name;
		struct tml_stat_line line = line_of(energy, name, zone->picojoules);
		line.has_socket = zone->domain != TML_RAPL_PLATFORM;
		line.socket = zone->package;
		tml_stat_lines_add(lines, line);
	}
	return NULL;
}

static enum tml_rapl_domain domain_of(const char *name)
{
	enum tml_rapl_domain domain = 0;
	for (; domain < TML_RAPL_DOMAINS; domain++) {
		char with_pmu[32];
		snprintf(with_pmu, sizeof(with_pmu), "power/%s/", tml_rapl_event_names[domain]);
		if (strcasecmp(name, tml_rapl_event_names[domain]) == 0 ||
		    strcasecmp(name, with_pmu) == 0)
			break;
	}
	return domain;
}

bool tml_stat_is_energy(const char *name)
{
	return strcasecmp(name, ALL) == 0 || domain_of(name) < TML_RAPL_DOMAINS;
}

struct tml_error *tml_stat_add_energy(struct tml_stat *stat, const char *name)
{
	struct source *self = tml_arena_alloc(&stat->arena, sizeof(*self));
	if (!self)
		return tml_error_nomem();
	*self = (struct source){ { add_lines }, name, domain_of(name) };
	TML_TRY(tml_stat_want_energy(stat));
	bool has_meter =
		self->domain == TML_RAPL_DOMAINS || has_domain(&stat->energy, self->domain);
	if (stat->energy.rapl && !has_meter)
		tml_stat_gaps_add(
			&stat->gaps, name,
			"this CPU has no meter for that domain; '-e energy' shows those that it has");
	stat->needs_no_counter |= stat->energy.rapl && has_meter;
	return tml_stat_add_source(stat, &self->source);
}
