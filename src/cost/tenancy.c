#include "cost/tenancy.h"

struct tml_seat {
	struct tml_cost_account *tenant;
	int64_t since_ns; // it has made its claims up to here
	/** By measure: the claims on the next reading of this CPU's total. */
	struct dial {
		struct tml_claims claims;
		const struct tml_cost_account *claimant; // the first
		bool is_contested;			 // there is another
	} dials[];
};

/** Goes through the readings of a meter. */
struct tml_meter_gauge {
	size_t measure;
	const struct tml_reading *reading, *end;
	bool is_inside; // the time at hand is within `reading`
	struct tml_claims claims;
	uint64_t busy_ns;  // of the reading so far: with some CPU busy
	uint64_t quiet_ns; // with none, and in the range
};

static struct tml_cost_account *sundry(const struct tml_tenancy *self, enum tml_sundry which)
{
	return tml_sundry(self->book, which);
}

/** Where only some threads are followed, a CPU with none of them is no concern of ours. */
static struct tml_cost_account *stranger(const struct tml_tenancy *self)
{
	return sundry(self,
		      self->machine->dialect.is_partial ? TML_SUNDRY_IDLE : TML_SUNDRY_UNKNOWN);
}

static bool is_busy(const struct tml_tenancy *self, const struct tml_cost_account *tenant)
{
	return tenant != sundry(self, TML_SUNDRY_IDLE);
}

struct tml_error *tml_tenancy_init(struct tml_tenancy *tenancy, struct tml_book *book,
				   const struct tml_cost_measures *set,
				   const struct tml_machine *machine, struct tml_range range)
{
	const struct tml_dialect *dialect = &machine->dialect;
	*tenancy = (struct tml_tenancy){ book, set, machine, range, .now_ns = machine->now_ns };
	if (!tml_dialect_meets(dialect, TML_NEED_SWITCHES))
		tenancy->unmet_count = 1;
	else if (!dialect->is_partial)
		tenancy->unmet_count = dialect->recording->cpu_count;
	tenancy->busy_count = tenancy->unmet_count;
	for (size_t i = 0; i < TML_SUNDRY_COUNT; i++)
		tml_book_open_account(book);
	for (size_t i = 0; i < set->measures.count; i++) {
		const struct tml_measure *meter = set->measures.data[i].meter;
		if (meter)
			book->failed |= !tml_vec_push(
				&tenancy->gauges,
				(struct tml_meter_gauge){ i, meter->readings.data,
							  .end = meter->readings.data +
								 meter->readings.count });
	}
	return book->failed ? tml_error_nomem() : NULL;
}

/** Some time of a tenant. */
struct stay {
	struct tml_cost_account *tenant;
	uint64_t inside_ns, outside_ns; // of the range
};

static struct stay stay_of(const struct tml_tenancy *self, struct tml_cost_account *tenant,
			   int64_t start_ns, int64_t end_ns)
{
	uint64_t inside_ns = tml_range_overlap(self->range, start_ns, end_ns);
	return (struct stay){ tenant, inside_ns, tml_elapsed(start_ns, end_ns) - inside_ns };
}

static void claim(const struct tml_tenancy *self, struct stay stay, size_t measure,
		  struct tml_claims *claims)
{
	tml_book_claim(self->book, stay.tenant, measure, claims, stay.inside_ns);
	if (stay.outside_ns)
		tml_book_claim(self->book, sundry(self, TML_SUNDRY_OUT_OF_RANGE), measure, claims,
			       stay.outside_ns);
}

/** Makes the claims that do not depend on which CPU it was. */
static void claim_time(const struct tml_tenancy *self, struct stay stay)
{
	if (self->machine->dialect.is_partial && !is_busy(self, stay.tenant))
		return;
	if (self->set->measures.count && self->set->measures.data[0].origin == TML_COST_TIME)
		tml_book_charge(stay.tenant, 0, stay.inside_ns);
	if (!is_busy(self, stay.tenant))
		return;
	tml_vec_each(gauge, &self->gauges) {
		if (gauge->is_inside)
			claim(self, stay, gauge->measure, &gauge->claims);
		else
			tml_book_doubt(stay.tenant, gauge->measure);
	}
}

static void flush(const struct tml_tenancy *self, struct tml_seat *seat)
{
	if (seat->since_ns == self->now_ns)
		return;
	struct stay stay = stay_of(self, seat->tenant, seat->since_ns, self->now_ns);
	seat->since_ns = self->now_ns;
	claim_time(self, stay);
	for (size_t i = 0; i < self->set->measures.count; i++) {
		enum tml_cost_origin origin = self->set->measures.data[i].origin;
		struct dial *dial = &seat->dials[i];
		if (origin == TML_COST_SAMPLED) {
			claim(self, stay, i, &stay.tenant->balances[i].claims);
		} else if (origin == TML_COST_CPU_TOTAL) {
			if (!dial->claims.count)
				dial->claimant = stay.tenant;
			dial->is_contested |= dial->claimant != stay.tenant;
			claim(self, stay, i, &dial->claims);
		}
	}
}

static void flush_all(const struct tml_tenancy *self)
{
	tml_vec_each(seat, &self->seats) {
		if (*seat)
			flush(self, *seat);
	}
}

/** No reading begins or ends before @p time_ns. */
static void step(struct tml_tenancy *self, int64_t time_ns)
{
	if (time_ns <= self->now_ns)
		return;
	struct stay stay = stay_of(self, sundry(self, TML_SUNDRY_UNKNOWN), self->now_ns, time_ns);
	self->now_ns = time_ns;
	tml_vec_each(gauge, &self->gauges) {
		if (gauge->is_inside && self->busy_count)
			gauge->busy_ns += stay.inside_ns + stay.outside_ns;
		else if (gauge->is_inside)
			gauge->quiet_ns += stay.inside_ns;
	}
	if (self->unmet_count)
		claim_time(self, (struct stay){ stay.tenant, stay.inside_ns * self->unmet_count,
						stay.outside_ns * self->unmet_count });
}

/** Power is taken to be steady within a reading. */
static void settle_reading(const struct tml_tenancy *self, struct tml_meter_gauge *gauge)
{
	struct tml_range range = gauge->reading->range;
	struct tml_bounds bounds = self->machine->bounds;
	uint64_t untraced_ns =
		tml_range_overlap(self->range, range.begin_ns,
				  TML_MIN(range.end_ns, bounds.first_ns)) +
		tml_range_overlap(self->range, TML_MAX(range.begin_ns, bounds.last_ns),
				  range.end_ns);
	uint64_t whole_ns = tml_elapsed(range.begin_ns, range.end_ns);
	__int128 amount = gauge->reading->amount;
	__int128 untraced = tml_portion_of(amount, untraced_ns, whole_ns);
	__int128 with_quiet = tml_portion_of(amount, untraced_ns + gauge->quiet_ns, whole_ns);
	__int128 with_busy =
		tml_portion_of(amount, untraced_ns + gauge->quiet_ns + gauge->busy_ns, whole_ns);
	tml_book_charge(sundry(self, TML_SUNDRY_UNTRACED), gauge->measure, untraced);
	tml_book_charge(sundry(self, TML_SUNDRY_IDLE), gauge->measure, with_quiet - untraced);
	if (gauge->claims.count)
		tml_book_settle(self->book, gauge->measure, &gauge->claims, with_busy - with_quiet);
	gauge->busy_ns = gauge->quiet_ns = 0;
	gauge->reading++;
}

static int64_t next_edge(const struct tml_meter_gauge *gauge)
{
	return gauge->is_inside ? gauge->reading->range.end_ns : gauge->reading->range.begin_ns;
}

/** The gauge whose reading begins or ends first, or NULL if none does by @p time_ns. */
static struct tml_meter_gauge *first_due(const struct tml_tenancy *self, int64_t time_ns)
{
	struct tml_meter_gauge *first = NULL;
	tml_vec_each(gauge, &self->gauges) {
		if (gauge->reading != gauge->end && next_edge(gauge) <= time_ns &&
		    (!first || next_edge(gauge) < next_edge(first)))
			first = gauge;
	}
	return first;
}

static void advance(struct tml_tenancy *self, int64_t time_ns)
{
	int64_t last_ns = self->machine->bounds.last_ns;
	for (struct tml_meter_gauge *gauge; (gauge = first_due(self, time_ns));) {
		step(self, TML_MIN(next_edge(gauge), last_ns));
		flush_all(self);
		if (gauge->is_inside)
			settle_reading(self, gauge);
		gauge->is_inside = !gauge->is_inside;
	}
	step(self, TML_MIN(time_ns, last_ns));
}

/** Returns NULL if @p cpu is none, or if memory is short. */
static struct tml_seat *seat_of(struct tml_tenancy *self, int32_t cpu)
{
	if ((size_t)cpu < self->seats.count && self->seats.data[cpu])
		return self->seats.data[cpu];
	if ((uint32_t)cpu >= TML_MAX_CPUS)
		return NULL;
	struct tml_seat *seat =
		calloc(1, sizeof(*seat) + self->set->measures.count * sizeof(*seat->dials));
	if (!seat || !tml_vec_cover(&self->seats, (size_t)cpu)) {
		free(seat);
		self->book->failed = true;
		return NULL;
	}
	seat->tenant = stranger(self);
	seat->since_ns = self->now_ns;
	if (self->unmet_count)
		self->unmet_count--;
	else
		self->busy_count += is_busy(self, seat->tenant);
	return self->seats.data[cpu] = seat;
}

static void replace_tenant(struct tml_tenancy *self, struct tml_seat *seat,
			   struct tml_cost_account *tenant)
{
	self->busy_count += is_busy(self, tenant);
	self->busy_count -= is_busy(self, seat->tenant);
	seat->tenant->seat = NULL;
	seat->tenant = tenant;
	tenant->seat = seat;
}

void tml_tenancy_seat(struct tml_tenancy *tenancy, int32_t cpu, struct tml_cost_account *account)
{
	advance(tenancy, tenancy->machine->now_ns);
	struct tml_seat *seat = seat_of(tenancy, cpu);
	if (!seat)
		return;
	flush(tenancy, seat);
	replace_tenant(tenancy, seat, account ? account : stranger(tenancy));
}

void tml_tenancy_disown(struct tml_tenancy *tenancy, int32_t cpu)
{
	struct tml_seat *seat =
		(size_t)cpu < tenancy->seats.count ? tenancy->seats.data[cpu] : NULL;
	if (seat && seat->tenant != stranger(tenancy))
		replace_tenant(tenancy, seat, sundry(tenancy, TML_SUNDRY_UNKNOWN));
}

void tml_tenancy_catch_up(struct tml_tenancy *tenancy, const struct tml_cost_account *account)
{
	advance(tenancy, tenancy->machine->now_ns);
	if (account->seat)
		flush(tenancy, account->seat);
}

struct tml_cost_account *tml_tenancy_payer(const struct tml_tenancy *tenancy,
					   struct tml_cost_account *account, int64_t time_ns)
{
	return tml_range_holds(tenancy->range, time_ns) ? account
							: sundry(tenancy, TML_SUNDRY_OUT_OF_RANGE);
}

/** Nobody can tell how much of it was whose. */
static void charge_unknown(const struct tml_tenancy *self, const struct tml_increase *increase)
{
	struct stay stay = stay_of(self, NULL, increase->start_ns, increase->end_ns);
	tml_book_charge(
		sundry(self, TML_SUNDRY_UNKNOWN), increase->measure,
		tml_portion_of(increase->amount, stay.inside_ns, stay.inside_ns + stay.outside_ns));
}

void tml_tenancy_charge_cpu(struct tml_tenancy *tenancy, const struct tml_increase *increase)
{
	advance(tenancy, increase->end_ns);
	struct tml_seat *seat = seat_of(tenancy, increase->cpu);
	if (!seat)
		return;
	flush(tenancy, seat);
	struct dial *dial = &seat->dials[increase->measure];
	if (!increase->is_known || dial->is_contested) {
		tml_book_cancel(tenancy->book, increase->measure, &dial->claims);
		if (increase->is_known)
			charge_unknown(tenancy, increase);
	} else if (dial->claims.count) {
		tml_book_settle(tenancy->book, increase->measure, &dial->claims, increase->amount);
	} else {
		tml_book_charge(tml_tenancy_payer(tenancy, seat->tenant, increase->end_ns),
				increase->measure, increase->amount);
	}
	dial->is_contested = false;
}

void tml_tenancy_charge_sample(struct tml_tenancy *tenancy, struct tml_cost_account *account,
			       const struct tml_increase *increase)
{
	advance(tenancy, increase->end_ns);
	tml_tenancy_catch_up(tenancy, account);
	struct tml_claims *claims = &account->balances[increase->measure].claims;
	if (claims->count)
		tml_book_settle(tenancy->book, increase->measure, claims, increase->amount);
	else
		tml_book_charge(tml_tenancy_payer(tenancy, account, increase->end_ns),
				increase->measure, increase->amount);
}

void tml_tenancy_finish(struct tml_tenancy *tenancy)
{
	advance(tenancy, INT64_MAX);
	flush_all(tenancy);
	tml_vec_each(seat, &tenancy->seats) {
		for (size_t i = 0; *seat && i < tenancy->set->measures.count; i++)
			tml_book_cancel(tenancy->book, i, &(*seat)->dials[i].claims);
	}
}

void tml_tenancy_deinit(struct tml_tenancy *tenancy)
{
	tml_vec_each(seat, &tenancy->seats) {
		for (size_t i = 0; *seat && i < tenancy->set->measures.count; i++)
			tml_vec_deinit(&(*seat)->dials[i].claims);
		free(*seat);
	}
	tml_vec_deinit(&tenancy->seats);
	tml_vec_each(gauge, &tenancy->gauges)
		tml_vec_deinit(&gauge->claims);
	tml_vec_deinit(&tenancy->gauges);
}
