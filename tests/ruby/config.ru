# frozen_string_literal: true

# A Rack application for puma: it parses, waits as for a database, and renders.
require "cork"
require "erb"
require "json"

ROWS = Array.new(150) { |index| { "name" => "item <#{index}>", "price" => index * 3 } }.to_json
PAGE = ERB.new("<% rows.each do |row| %><%= ERB::Util.h(row['name']) %>: <%= row['price'] %><br><% end %>")

use Cork::Rack
run(lambda do |_env|
  rows = JSON.parse(ROWS)
  sleep(0.001)
  [200, { "content-type" => "text/html" }, [PAGE.result_with_hash(rows:)]]
end)
