AllCops:
  TargetRubyVersion: 3.1
  NewCops: enable
  SuggestExtensions: false
Layout/LineLength:
  Max: 110
Style/StringLiterals:
  EnforcedStyle: double_quotes
Style/StringLiteralsInInterpolation:
  EnforcedStyle: double_quotes
# A Ruby that Cork does not fit must still be able to parse this.
Naming/BlockForwarding:
  Exclude: [share/ruby/boot/*]
