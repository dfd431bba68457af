#include "analyze/report.h"

const struct finding *section_leader(const struct section *section) {
    vec_each (finding, &section->findings)
        if (finding->verdict == VERDICT_HELPS && section->is_measured) return finding;
    return NULL;
}

const struct finding *section_finding(const struct section *section, const struct profile_target *target) {
    budget_spend(section->findings.count);
    vec_each (finding, &section->findings)
        if (finding->target == target) return finding;
    return NULL;
}
