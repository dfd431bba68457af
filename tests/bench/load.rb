# frozen_string_literal: true

# A fixed amount of ordinary Ruby work, thirty frames deep.
def descend(levels, &) = levels.zero? ? yield : [levels].each { descend(levels - 1, &) }

descend(10) do
  Integer(ARGV[0]).times { |round| Array.new(20) { |index| "#{round}:#{index}" }.group_by(&:size).size }
end
