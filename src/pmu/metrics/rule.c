#include "pmu/metrics/rule.h"

/** A list in the file that gives aliases their meaning. */
struct alias_list {
	const char *key, *name_key;
	enum tml_operand_kind kind;
};

static const struct alias_list events = { "Events", "Name", TML_OPERAND_EVENT },
			       constants = { "Constants", "Name", TML_OPERAND_CONSTANT },
			       metrics = { "ThresholdMetrics", "Value", TML_OPERAND_METRIC };

/** The aliases of one formula. */
struct scope {
	const struct tml_metric *metric;
	const struct tml_json *object; /**< It holds the formula and the lists. */
	const char *what;	       /**< For messages. */
	struct tml_intern aliases;
	TML_VEC(struct tml_operand) meanings;
};

static void scope_deinit(struct scope *scope)
{
	tml_intern_deinit(&scope->aliases);
	tml_vec_deinit(&scope->meanings);
}

static const struct tml_operand *look_up(const struct scope *scope, struct tml_text alias)
{
	uint32_t id = tml_intern_find(&scope->aliases, alias);
	return id ? &scope->meanings.data[id - 1] : NULL;
}

static struct tml_error *define(struct scope *scope, const char *alias, struct tml_operand meaning)
{
	const struct tml_operand *earlier = look_up(scope, tml_text_of(alias));
	if (earlier && strcmp(earlier->name, meaning.name) != 0)
		return tml_metric_error(scope->metric, meaning.place,
					"the alias %s stands for both %s and %s; rename one", alias,
					earlier->name, meaning.name);
	bool is_defined = earlier || (tml_intern_add(&scope->aliases, tml_text_of(alias)) &&
				      tml_vec_push(&scope->meanings, meaning));
	return is_defined ? NULL : tml_error_nomem();
}

static struct tml_error *define_all(struct scope *scope, const struct alias_list *list)
{
	const struct tml_metric *metric = scope->metric;
	const struct tml_json *array = NULL;
	TML_TRY(tml_metric_member(metric, scope->object, list->key, TML_JSON_ARRAY, &array));
	for (const struct tml_json *item = array ? array->first : NULL; item; item = item->next) {
		struct tml_operand meaning = { .kind = list->kind, .place = item };
		const char *alias;
		TML_TRY(tml_metric_string(metric, item, "Alias", &alias));
		TML_TRY(tml_metric_string(metric, item, list->name_key, &meaning.name));
		if (!*alias || !*meaning.name)
			return tml_metric_error(
				metric, item, "an item of %s lacks its %s or its Alias; give both",
				list->key, list->name_key);
		TML_TRY(define(scope, alias, meaning));
	}
	return NULL;
}

static struct tml_error *bind(const struct scope *scope, const struct tml_json *formula,
			      const struct tml_variable *variable, struct tml_operand *ret)
{
	const struct tml_metric *metric = scope->metric;
	const struct tml_operand *meaning = look_up(scope, variable->name);
	if (!meaning)
		return tml_metric_error(metric, formula,
					"its %s uses %.*s, which is no Alias of it; declare that",
					scope->what, (int)variable->name.size, variable->name.data);
	*ret = *meaning;
	ret->box = variable->box;
	if (ret->box != TML_ALL_BOXES && ret->kind != TML_OPERAND_EVENT)
		return tml_metric_error(metric, formula, "%s is no event; drop the [%d] after it",
					ret->name, ret->box);
	if (ret->kind == TML_OPERAND_METRIC &&
	    !(ret->metric = tml_metric_file_find(metric->file, ret->name)))
		return tml_metric_error(metric, ret->place,
					"its threshold cites %s, which is not in the file; give a "
					"metric's LegacyName or MetricName",
					ret->name);
	return NULL;
}

static struct tml_error *compile(const struct scope *scope, const struct tml_json *formula,
				 struct tml_rule *ret)
{
	TML_AUTO(tml_error_drop)
	struct tml_error *err = tml_formula_parse(formula->text, &ret->formula);
	if (err && tml_error_code(err) != TML_ERROR_FORMAT)
		return TML_TAKE(err);
	if (err)
		return tml_metric_error(scope->metric, formula, "%s: %s; mend the %s", scope->what,
					tml_error_message(err), scope->what);
	tml_vec_each(variable, &ret->formula.variables) {
		struct tml_operand operand = { 0 };
		TML_TRY(bind(scope, formula, variable, &operand));
		if (!tml_vec_push(&ret->operands, operand))
			return tml_error_nomem();
	}
	return NULL;
}

struct tml_error *tml_rule_of_value(const struct tml_metric *metric, struct tml_rule *ret)
{
	TML_AUTO(scope_deinit) struct scope scope = { metric, metric->json, .what = "formula" };
	const struct tml_json *formula = NULL;
	TML_TRY(tml_metric_member(metric, metric->json, "Formula", TML_JSON_STRING, &formula));
	if (!formula)
		return tml_metric_error(metric, metric->json, "it has no Formula; give it one");
	TML_TRY(define_all(&scope, &events));
	TML_TRY(define_all(&scope, &constants));
	struct tml_operand seconds = { TML_OPERAND_CONSTANT, TML_CONSTANT_SECONDS,
				       .place = formula };
	TML_TRY(define(&scope, seconds.name, seconds));
	return compile(&scope, formula, ret);
}

struct tml_error *tml_rule_of_threshold(const struct tml_metric *metric, struct tml_rule *ret)
{
	TML_AUTO(scope_deinit) struct scope scope = { metric, .what = "threshold" };
	const struct tml_json *formula = NULL;
	TML_TRY(tml_metric_member(metric, metric->json, "Threshold", TML_JSON_OBJECT,
				  &scope.object));
	TML_TRY(tml_metric_member(metric, scope.object, "Formula", TML_JSON_STRING, &formula));
	if (!formula || !formula->text.size)
		return NULL;
	TML_TRY(define_all(&scope, &metrics));
	return compile(&scope, formula, ret);
}

void tml_rule_deinit(struct tml_rule *rule)
{
	tml_formula_deinit(&rule->formula);
	tml_vec_deinit(&rule->operands);
}
