title: Wrenmarrow Beekeepers' Guild - Field Guide
colour: "#7a5610"
font: Times-Roman
font_size: 14.5
pages:
  - title: Why bees swarm and how to prevent it
    text: |
      Swarming is how a honey bee colony reproduces: the old queen leaves with about half of the workers to found a new nest. It is most likely in late spring, when the brood box is crowded. From late April to early July, inspect each hive every seven days and look for queen cells along the lower edges of the comb.
      # Reading the signs
      Empty queen cups are normal and need no action. A cup that holds a larva in a pool of royal jelly means that preparations have begun. The cell is sealed about eight days after the egg was laid, and the swarm usually leaves on the first fine day afterwards. The new queen emerges on day sixteen. Cutting out the cells only delays matters, because the workers soon build more.
      # Making an artificial swarm
      Move the parent hive at least a metre to one side and put an empty hive on the old stand. Place the queen in it, on one frame of brood without queen cells, and fill the box with drawn comb. The foragers fly back to the familiar spot and join her. A week later, reduce the queen cells in the parent hive to one. Leave it undisturbed for three weeks while the young queen mates and begins to lay.
      # Collecting a cluster
      A swarm often hangs from a branch for a day or two while scouts search for a cavity. Wear a veil, hold a box beneath the cluster and give the branch one firm shake. Turn the box over on a sheet and prop up one edge. If the queen is inside, workers will fan at the opening and the stragglers will follow by dusk. Guild volunteers collected 64 swarms this way last season.
      Move the bees into a clean hive that evening. Wait two days before feeding them, and keep a swarm of unknown origin away from other colonies until its first brood has been checked for disease.
  - title: Harvesting and bottling honey
    text: |
      Honey is ready to harvest when the bees have capped at least four fifths of the cells in a frame. Check its water content with a refractometer: the guild accepts honey at 18% or less, because wetter honey may ferment in the jar. If nectar flies out when you shake a frame, give it back to the colony for another week.
      # Clearing and extracting
      Put a clearer board under the full supers 24 hours before you remove them. Use little smoke, which can taint the flavour. Work in a clean room with the windows shut, and extract while the combs are still warm. Slice off the wax cappings with a knife, balance the load in the extractor and spin slowly at first so that the combs do not break. A full shallow super yields about 11 kilograms.
      # Straining and settling
      Run the honey through a coarse sieve and then a fine one into a tank of stainless steel or food-grade plastic. Let it stand covered for 48 hours so that air bubbles rise, and skim off the foam before filling the jars. Honey absorbs moisture from the air, so close each lid at once.
      # Crystallisation
      Nearly all honey sets in time, fastest at around 14°C. Oilseed rape honey is rich in glucose and can harden in the comb, so extract it as soon as the flowers fade. To make set honey runny again, warm it gently to no more than 40°C. Greater heat darkens it and destroys its enzymes.
      # Labels
      Each jar sold at the guild stall must show the net weight, the producer's address, a lot number and a best-before date. Add a warning that honey is unsuitable for babies under twelve months, because of the risk of infant botulism.
  - title: Counting varroa mites
    text: |
      The varroa mite breeds in sealed brood cells and spreads deformed wing virus. Count mites monthly with an alcohol wash: take half a cup of bees, about 300, from a brood frame, making sure that the queen is not among them. Shake them in alcohol for one minute and count the mites that fall through the mesh.
      The guild advises treatment at three mites per 100 bees. In our teaching apiary, untreated colonies passed that threshold in July. Colonies given thymol in August, after the honey was removed, entered autumn with far fewer mites.
      Oxalic acid does not reach mites under the cappings, so it works best in midwinter when there is no brood. Alternate between active ingredients to slow resistance, and always follow the product label.
      Repeat the count two weeks after a treatment ends. Mites also arrive on bees that rob collapsing colonies nearby, so treat every hive in an apiary at the same time.
    figures:
      - kind: bar
        caption: Mites per 100 bees in the teaching apiary
        labels: [May, June, July, August, September, October]
        axis: [0, 14, 2]
        series:
          Untreated: [0.8, 1.6, 3.2, 5.9, 9.4, 12.1]
          Thymol in August: [0.7, 1.5, 3.1, 1.8, 0.9, 1.2]
  - title: Preparing hives for winter
    text: |
      A honey bee colony needs about 20 kilograms of stored food to survive a Wrenmarrow winter. Weigh each hive in early September and make up any shortfall with a thick syrup of two parts white sugar to one part water. Finish feeding by the first week of October, while it is still warm enough for the bees to dry and cap the syrup.
      # The winter cluster
      Bees do not hibernate. As the air cools they gather in a tight ball and make heat by shivering their flight muscles. The cluster moves slowly upwards through the stores, so remove the queen excluder or the queen may be left behind. Colonies that cover fewer than five frames lose heat too quickly. Unite them with a stronger neighbour, with a sheet of newspaper between the two boxes.
      # Damp, wind and intruders
      Cold water dripping on the cluster does more harm than frost. Put 50 millimetres of insulation under the roof, tilt the hive slightly forwards and strap it to its stand. Fit a mouse guard before the first cold nights. Where green woodpeckers are common, wrap the boxes loosely in wire netting.
      # Checks without opening the hive
      Once a month, lift the back of the hive to judge its weight, and clear dead bees and snow from the entrance. If it feels light, lay a block of fondant directly over the cluster; bees will not take cold syrup. The risk of starvation is greatest in March, when brood rearing has resumed but few flowers are out.
      Wait for a calm day of at least 15°C before the first full inspection. Last winter, guild members lost 9% of their insulated colonies, compared with 16% of the others.
