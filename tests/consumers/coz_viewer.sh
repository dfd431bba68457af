#!/usr/bin/env bash
# coz_viewer.sh PROFILE: prints, as CSV, the gains that the code of Coz's own viewer finds. Fails if it warns.
set -euo pipefail

echo target,point,speedup_pct,gain_pct
node - "$1" << 'END'
const fs = require('fs');
require('vm').runInThisContext(fs.readFileSync('/usr/share/coz-profiler/viewer/js/profile.js', 'utf8'));
const refuse = (title, text) => { throw new Error(`${title}: ${text}`); };
const profile = new Profile(fs.readFileSync(process.argv[2], 'utf8'), null, null, null, refuse);
for (const line of profile.getSpeedupData(2))
    for (const point of line.progress_points)
        for (const {speedup, progress_speedup} of point.measurements)
            console.log([line.name, point.name, Math.round(100 * speedup), 100 * progress_speedup].join());
END
