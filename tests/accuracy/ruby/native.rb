# frozen_string_literal: true

# Time in a C extension belongs to the line that calls it.
require_relative "../knob"
require "digest/sha2"

text = "x" * 300_000
loop do
  Digest::SHA256.digest(text.byteslice(-Knob.scaled(:A, text.size)..))
  Knob.scaled(:B, 600).times { |step| step.pow(*Knob::STEADY) }
  Knob.done
end
