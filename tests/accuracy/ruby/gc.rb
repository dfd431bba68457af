# frozen_string_literal: true

# Collections, whose time is cut by making fewer of them. On a shared host the heap leaves the cache in a few
# milliseconds. H outlasts that, or cutting B would make each collection faster too.
require_relative "../knob"

Knob.slice = 0.1
kept = Array.new(60_000) { |index| index.to_s * 3 }
loop do
  Knob.scaled(:A, 1).times { GC.start } # target: wait:gc
  Knob.scaled(:B, 4000).times { |step| step.pow(*Knob::STEADY) + kept.size }
  Knob.scaled(:H, 8000).times { |step| step.pow(*Knob::STEADY) }
  Knob.done
end
