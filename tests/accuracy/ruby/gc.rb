# frozen_string_literal: true

# Collections, whose time is cut by making fewer of them.
require_relative "../knob"

kept = Array.new(20_000) { |index| index.to_s * 3 }
loop do
  Knob.scaled(:A, 4).times { GC.start } # target: wait:gc
  Knob.scaled(:B, 4000).times { |step| step.pow(*Knob::STEADY) + kept.size }
  Knob.done
end
