#include "analyze/estimate/effect.h"

void comparison_add(struct comparison *comparison, bool sped_up, struct reading reading) {
    reading_add(sped_up ? &comparison->sped_up : &comparison->baseline, reading, 1);
    comparison->missed_slice |= reading.units <= 0;
}

bool comparison_effect(const struct comparison *comparison, int speedup_pct, struct effect *effect) {
    struct reading baseline = comparison->baseline, sped_up = comparison->sped_up;
    if (comparison->missed_slice || baseline.units <= 0 || sped_up.units <= 0 || baseline.time <= 0)
        return false;
    double work = baseline.slice_units + sped_up.slice_units;
    *effect = (struct effect){speedup_pct, work * baseline.time / baseline.units,
                              work * sped_up.time / sped_up.units};
    return true;
}
