# frozen_string_literal: true

# Two lines, one after the other.
require_relative "../knob"

loop do
  Knob.scaled(:A, 600).times { |step| step.pow(*Knob::STEADY) }
  Knob.scaled(:B, 280).times { |step| step.pow(*Knob::STEADY) }
  Knob.done
end
