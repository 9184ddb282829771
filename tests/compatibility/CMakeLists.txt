arrayd_pytest(compatibility cpu)
