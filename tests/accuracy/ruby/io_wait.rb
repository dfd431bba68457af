# frozen_string_literal: true

# Work, and then a wait that the clock ends, as a reply from outside would.
require_relative "../knob"
require "io/wait"

silent, _writer = IO.pipe
loop do
  Knob.scaled(:A, 800).times { |step| step.pow(*Knob::STEADY) }
  silent.wait_readable(Knob.scaled(:B, 2000) / 1e6)
  Knob.done
end
