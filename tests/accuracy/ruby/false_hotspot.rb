# frozen_string_literal: true

# The hottest line is in a forked worker that always finishes first. It is told its knob with each order.
require_relative "../knob"

WORKERS_KNOB = :B
orders, order = IO.pipe
results, result = IO.pipe
fork do
  order.close
  while (size = orders.getbyte)
    (size * 40).times { |step| step.pow(*Knob::STEADY) } # knob: B
    result.putc(0)
  end
end
loop do
  order.putc(Knob.scaled(WORKERS_KNOB, 40))
  Knob.scaled(:A, 1200).times { |step| step.pow(*Knob::STEADY) }
  sleep(0.002)
  results.getbyte
  Knob.done
end
