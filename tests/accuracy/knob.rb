# frozen_string_literal: true

require "cork"

# knob.h, for Ruby: Knob.scaled(:A, amount) is the knob of its line, and Knob.done ends a unit of work.
module Knob
  def self.now = Process.clock_gettime(Process::CLOCK_MONOTONIC)

  START = now
  SECONDS = Float(ARGV.fetch(0, 5))
  CUT_KNOB = ARGV[1]&.to_sym
  PCT = Integer(ARGV.fetch(2, 0))

  # For Integer#pow: a chain of divisions, which runs steadily on a shared core as the interpreter does not.
  STEADY = [(2**61) - 1, (2**61) - 3].freeze

  @slice = 0.2
  @is_cut = false
  @visits = Hash.new { |visits, index| visits[index] = [] }

  class << self
    # In seconds, for a program that takes long to reach a steady state.
    attr_writer :slice

    def scaled(knob, amount) = @is_cut && knob == CUT_KNOB ? amount * (100 - PCT) / 100 : amount

    # Slices go plain, cut, cut, plain, and the first fifth of each is left out.
    def done
      Cork.progress("done")
      time = now - START
      finish if time >= [SECONDS, PCT.zero? ? 0 : 12 * @slice].max
      index, into = time.divmod(@slice)
      @is_cut = [1, 2].include?(index % 4)
      @visits[index] << time if PCT.positive? && into > @slice / 5
    end

    private

    def finish
      puts gain.join(" ") if PCT.positive?
      $stdout.flush
      exit!(0)
    end

    # Over whole rounds of turns, if there are any.
    def cost(times)
      starts = (1...times.size).select { |index| times[index] - times[index - 1] > 0.05 }
      first, last = starts.size > 1 ? starts.minmax : [0, times.size - 1]
      (times[last] - times[first]) / (last - first)
    end

    def blocks
      costs = @visits.values.map { |times| cost(times) }
      costs.each_slice(4).select { |four| four.size == 4 }.map { |a, b, c, d| [a + d, b + c] }
    end

    def gain(pairs = blocks)
      plain, cut = pairs.transpose.map(&:sum)
      [100 * (1 - (cut / plain)), 100 * error_of_sum(pairs, cut / plain) / plain]
    end

    def error_of_sum(pairs, ratio)
      Math.sqrt(pairs.sum { |before, after| (after - (ratio * before))**2 } * pairs.size / (pairs.size - 1))
    end
  end
end
