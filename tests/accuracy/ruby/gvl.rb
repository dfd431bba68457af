# frozen_string_literal: true

# Two threads take turns of 100 ms. Only one gets anything done, and the other takes its turn at any speed.
# Experiments span several turns, so it is recorded 8 times as long, for about a minute.
require_relative "../knob"

Knob.slice = 0.6
Thread.new do
  loop do
    Knob.scaled(:B, 600).times { |step| step.pow(*Knob::STEADY) }
  end
end
loop do
  Knob.scaled(:A, 600).times { |step| step.pow(*Knob::STEADY) }
  Knob.scaled(:H, 200).times { |step| step.pow(*Knob::STEADY) }
  Knob.done
end
