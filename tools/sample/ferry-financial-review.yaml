title: Skerrivane Ferries - Financial Review 2024
colour: "#1f3a63"
font: Helvetica
font_size: 13
pages:
  - title: Financing two battery-electric ferries
    text: |
      Skerrivane Ferries has ordered two battery-electric ferries for a combined price of 76 million crowns. The first, Skerrivane Tern, is due in May 2026, and her sister ship Skerrivane Petrel follows ten months later. Each will carry 450 passengers and 80 cars, replacing a diesel vessel that is more than thirty years old.
      # Sources of funding
      A green loan from the Isles Investment Bank provides 48 million crowns, repayable over 18 years at a fixed rate of 3.4%. A maritime innovation grant adds 16 million, and the remaining 12 million comes from our cash reserves. The interest rate falls by 0.15 percentage points if the fleet halves its carbon emissions by 2030.
      # Payments to the shipyard
      The contract has a fixed price and is paid in five equal instalments: on signing, steel cutting, keel laying, launch and delivery. The first two were paid in 2024. A bank guarantee protects these advances if the yard fails, and late delivery incurs a penalty of 9,000 crowns a day for each ship.
      # Batteries and shore charging
      Each ship has a 4.2 megawatt-hour battery, topped up by an automatic connector during the twelve minutes she spends at the quay. The harbour authority will build the charging towers and lease them to us. Hulls will be depreciated over 30 years and batteries over ten, so the business case includes two battery replacements.
      # Effect on borrowing
      Net debt is expected to peak at 3.6 times earnings before interest, tax, depreciation and amortisation in 2027, within the limit of 4.5 agreed with our lenders. The board will pay no dividend until the ratio is below three. Once both ships are in service, lower energy and maintenance bills should save 4.1 million crowns a year. The old vessels will be sold or recycled at an approved yard.
  - title: Passenger numbers by route
    text: |
      Our five ferry routes carried 2.46 million passengers in 2024, up 6% from 2.32 million. The commuter crossing to Holmsay remained the busiest, with 980,000 journeys, helped by a new late sailing on Fridays and Saturdays.
      Puffin Sound grew fastest, by 25%, after a seabird visitor centre opened on the island. Varra was the only route to lose traffic. Its pier was closed for seven weeks in spring for repairs to the vehicle ramp, and a smaller passenger launch ran in place of the ferry.
      July and August brought 31% of the year's travellers. To spread demand, midweek summer fares will be reduced by 15% next season. Island residents continue to travel at half price, and children under five go free.
      Online bookings made up 68% of ticket sales, against 59% a year earlier. Foot passengers with bicycles were the fastest-growing group, and we have added racks for 30 bicycles on each Eddrick sailing. The Outer Stacks route runs only three days a week in winter and depends on public subsidy.
    figures:
      - kind: bar
        caption: Passengers carried (thousands)
        labels: [Holmsay, Eddrick, Varra, Puffin Sound, Outer Stacks]
        axis: [0, 1200, 200]
        series:
          "2023": [920, 580, 420, 280, 120]
          "2024": [980, 620, 380, 350, 130]
  - title: Income statement
    text: |
      The ferry company's revenue rose to 88.4 million crowns in 2024, and profit after tax reached 6.0 million crowns.
    figures:
      - kind: table
        caption: Year ended 31 December, in million crowns
        widths: [5, 1.6, 1.6, 1.6]
        rows: |
          Item | 2024 | 2023 | 2022
          Passenger fares | 34.6 | 31.5 | 28.2
          Cars and freight | 29.8 | 28.1 | 26.4
          Catering and shops | 7.5 | 6.6 | 5.7
          Public service subsidy | 16.5 | 16.0 | 15.5
          TOTAL REVENUE | 88.4 | 82.2 | 75.8
          Crew and shore staff | (33.2) | (31.4) | (29.5)
          Fuel | (15.3) | (16.2) | (17.0)
          Maintenance and dry docking | (9.6) | (8.7) | (8.1)
          Harbour dues and other costs | (12.1) | (11.5) | (10.8)
          Depreciation | (8.4) | (8.2) | (8.0)
          OPERATING PROFIT | 9.8 | 6.2 | 2.4
          Net interest | (2.3) | (1.7) | (1.4)
          Tax | (1.5) | (0.9) | (0.2)
          PROFIT AFTER TAX | 6.0 | 3.6 | 0.8
  - title: The cost of cancelled sailings
    text: |
      We cancelled 612 of 20,400 scheduled sailings in 2024, or 3%, at a cost of 1.84 million crowns in refunds, hotel rooms and penalties. High wind was the most common cause. Masters normally suspend service when gusts at the berth exceed 45 knots.
      Engine and steering failures were less frequent but cost more per sailing. Our public service contract excuses bad weather, whereas each technical cancellation carries a penalty of 2,500 crowns. We now keep a spare gearbox and steering pump at the main depot to shorten repairs.
      Travellers whose sailing is cancelled may choose a full refund or a place on the next departure. Text alerts, introduced in March, gave an average of 14 hours' warning and reduced the number of people stranded overnight by a third.
      When service resumes, medical transport, livestock and fresh food are loaded first. We ran 140 extra sailings to clear queues after storms. The longest interruption was in January, when the Outer Stacks had no ferry for four days and supplies were flown in by helicopter.
    figures:
      - kind: table
        caption: Cancellations by cause
        widths: [3, 2, 2, 3]
        rows: |
          Cause | Sailings | Share | Cost (thousand crowns)
          High wind | 355 | 58% | 710
          Technical failure | 110 | 18% | 715
          Fog | 67 | 11% | 121
          Crew shortage | 49 | 8% | 245
          Very low tide | 31 | 5% | 49
          Total | 612 | 100% | 1,840
