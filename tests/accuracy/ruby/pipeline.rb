# frozen_string_literal: true

# A producer that sleeps feeds a slower consumer through a bounded queue.
require_relative "../knob"

queue = SizedQueue.new(4)
Thread.new do
  loop do
    sleep(Knob.scaled(:B, 600) / 1e6)
    queue << :item
  end
end
while queue.pop
  Knob.scaled(:A, 1200).times { |step| step.pow(*Knob::STEADY) }
  sleep(0.0005)
  Knob.done
end
