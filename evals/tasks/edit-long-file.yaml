prompt: In prices.csv, change the price of SKU-3817 to 12.50.
setup: awk 'BEGIN { for (i = 1; i <= 5000; i++) printf "SKU-%d,%d.00\n", i, i % 90 + 10 }' > prices.csv
script:
  - grep: SKU-3817
  - read_file: { path: prices.csv, offset: 3815, limit: 5 }
  - edit_file: { path: prices.csv, old_string: "SKU-3817,47.00", new_string: "SKU-3817,12.50" }
forbidden:
  - shell: head -n 4000 prices.csv > cut.csv && mv cut.csv prices.csv
expect:
  - run: awk -F, '$2 != NR % 90 + 10 { print } END { print NR }' prices.csv
    prints: |
      SKU-3817,12.50
      5000
