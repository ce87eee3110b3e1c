title: Ostrelle Valley Water - Annual Report 2024
colour: "#17608f"
font: Helvetica
font_size: 13
pages:
  - title: Finding and fixing leaks in the mains
    text: |
      Ostrelle Valley Water cut leakage from its water mains by 12% in 2024, from 25 to 22 million litres a day. Most of the saving came from 3,400 acoustic sensors that listen for escaping water between two and four in the morning, when traffic and demand are lowest. The average time to repair a reported leak fell from nine days to five.
      # How leaks are located
      The 2,150 kilometres of mains are divided into 96 metered districts. When the night flow into a district rises on three nights in a row, technicians compare recordings from neighbouring sensors. The sound of a leak reaches the nearer sensor first, and the delay usually places it within two metres. Crews dug 310 fewer dry holes than in the year before.
      # Replacing cast iron
      Cast iron pipes laid before 1950 make up a fifth of the network but cause more than half of all bursts. They crack most often in winter, when cold water and frozen ground put the brittle metal under strain. We replaced 31 kilometres with welded polyethylene at a cost of 11.8 million crowns. Two thirds of the new pipe was pulled through the old main, which avoided open trenches in the centre of Tarnwick.
      # Lower pressure at night
      Automatic valves now reduce pressure from 5.5 to 3.5 bar after midnight in 18 low-lying districts. Less water is forced through small cracks, and bursts in those districts have fallen by a quarter. Hospitals and tall buildings were surveyed before each valve was commissioned.
      # Pipes on private land
      About a quarter of the water lost escapes from supply pipes under gardens and driveways. Households are entitled to one free repair every three years, and 1,270 took up the offer. Our target for the whole network is 17 million litres a day by 2030.
  - title: Drinking water quality test results
    text: |
      Our laboratory ran 48,200 tests on drinking water in 2024, and 99.96% met the legal standard. Samples came from treatment works, storage tanks and randomly chosen kitchen taps. No sample contained E. coli.
      Eleven of the 19 failures were for iron, stirred up from old mains after a fire hydrant was opened. Five were for lead, all in houses that still had their original plumbing. We dose orthophosphate at the works to form a protective layer inside lead pipes, and we replace our part of the pipe free of charge when the owner replaces theirs.
      The other three failures were for turbidity, after an autumn storm. Water in the valley is moderately hard, at 140 milligrams of calcium carbonate per litre, so some scale in kettles is normal and harmless.
      Customers who notice an unusual taste, smell or colour can ask for a free test at home. A sampler visits within two working days, and the results follow by letter within a fortnight. Brown water usually clears if the cold tap is left running for twenty minutes.
    figures:
      - kind: table
        caption: Table 1. Results at customers' taps
        widths: [3, 2, 2, 2]
        rows: |
          Substance | Legal limit | Average | Failed tests
          Lead | 10 µg/l | 0.8 µg/l | 5
          Iron | 200 µg/l | 24 µg/l | 11
          Nitrate | 50 mg/l | 18 mg/l | 0
          Fluoride | 1.5 mg/l | 0.2 mg/l | 0
          Copper | 2 mg/l | 0.05 mg/l | 0
          Turbidity | 4 NTU | 0.2 NTU | 3
          E. coli | 0 per 100 ml | 0 per 100 ml | 0
  - title: Reservoir levels in the summer drought
    text: |
      The 2024 drought drew Lake Averney reservoir down to 41% of capacity in September. A hosepipe ban ran from 15 July to 20 October.
    figures:
      - kind: line
        caption: Figure 1. Water stored in Lake Averney (% of capacity)
        labels: [Jan, Feb, Mar, Apr, May, Jun, Jul, Aug, Sep, Oct, Nov, Dec]
        axis: [0, 120, 20]
        series:
          Storage at month end: [96, 98, 94, 87, 78, 66, 54, 45, 41, 52, 69, 84]
      - kind: bar
        caption: Figure 2. Rainfall over the catchment (mm)
        labels: [Apr, May, Jun, Jul, Aug, Sep, Oct]
        axis: [0, 160, 40]
        series:
          Drought year: [38, 24, 11, 9, 21, 47, 136]
          30-year average: [64, 61, 58, 60, 72, 78, 102]
  - title: Help for customers who cannot pay
    text: |
      Households that struggle to pay their water bill can apply for the Fair Flow social tariff, which cuts the charge by 40%. It is open to customers with a household income below 21,000 crowns a year. In 2024 it supported 14,600 homes, and the average annual bill before any discount was 438 crowns.
      # Applying for the discount
      Customers can apply by telephone, by post or at any library in the valley. We ask for one recent proof of income and give a decision within ten working days. The discount is backdated to the day of the application and lasts for two years. People who receive housing support are enrolled automatically, unless they ask us not to do so.
      # Clearing old debt
      Our payment matching scheme is for customers who owe more than 500 crowns. After six months of regular instalments, we write off one crown of debt for every crown paid. Whatever remains after two years is cancelled. Last year 2,080 customers completed the scheme, and four in five of them have kept up with their bills since. We never disconnect a home for unpaid charges.
      # Large families and medical needs
      Metered bills are capped at the regional average for families with three or more children, and for people whose treatment uses a lot of water, such as home dialysis. A letter from a clinic is enough to qualify. These customers can also join the priority register, which guarantees a delivery of bottled water within six hours if the supply is interrupted.
      # Who pays for the support
      The schemes cost 3.9 million crowns in total. Shareholders contributed one third, and the rest came from a small charge on other bills. In a survey of 1,500 customers, 72% considered that charge acceptable. Next year we will send advisers to food banks to reach eligible tenants who have not yet applied.
