# frozen_string_literal: true

# Does what has crashed other profilers, and prints a sum that must not change.
def descend(levels) = levels.zero? ? 2000.times.sum : [levels].sum { descend(levels - 1) }

def in_fiber = Fiber.new { Fiber.yield(descend(150)) }.resume

def overflow = overflow + 1

def churn(round)
  kind = Class.new { class_eval("def work = 5000.times.sum + #{round}", __FILE__, __LINE__) } # def work = ...
  threads = Array.new(4) { Thread.new { kind.new.work + in_fiber } }
  Thread.new { loop { sleep(0.0001) } }.then { |sleeper| threads.sum(&:value).tap { sleeper.kill } }
end

mode = ARGV[0]
Warning[:experimental] = false
GC.auto_compact = true if mode == "compact"
GC.stress = 1 if mode == "stress"
sum = (mode == "stress" ? 1 : 40).times.sum do |round|
  GC.compact if mode == "compact" && (round % 5).zero?
  churn(round)
end
GC.stress = false
if mode == "ractors"
  ractors = Array.new(3) { Ractor.new { 3_000_000.times.sum } }
  sum += ractors.sum { |ractor| ractor.respond_to?(:value) ? ractor.value : ractor.take }
end
Process.wait(fork { descend(300) })
begin
  overflow
rescue SystemStackError
  puts sum
end
