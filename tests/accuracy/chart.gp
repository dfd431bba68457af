# Draws results.csv, from measure.py, as accuracy.svg and accuracy.png.
set datafile separator comma
do for [format in 'svg png'] {
    if (format eq 'svg') { set terminal svg size 900,470 font 'DejaVu Sans,13' background 'white' }
    else { set terminal pngcairo size 900,470 font 'DejaVu Sans,10' }
    set output 'accuracy.' . format
    set multiplot layout 1,2
    set border 3 linecolor rgb '#6e7781'
    set tics nomirror out scale 0.4 textcolor rgb '#6e7781'
    set format '%g%%'
    set grid linetype 1 linecolor rgb '#e4e7eb'
    set xrange [-10:90]
    set yrange [-30:100]
    set xlabel 'real gain'
    set ylabel 'predicted gain'
    unset key
    do for [tool in 'Cork Coz'] {
        set title tool . ' (the band is within 5 points)'
        plot '+' using 1:($1 - 5):($1 + 5) with filledcurves fillstyle solid 1 noborder linecolor rgb '#dfe9f1', \
            'results.csv' skip 1 using 4:(tool eq 'Cork' ? $6 : $9 < -30 ? -30 : $9) \
            with points pointtype 7 pointsize 0.55 linecolor rgb (tool eq 'Cork' ? '#0072b2' : '#c98a00')
    }
    unset multiplot
}
