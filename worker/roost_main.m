function roost_main()
    % The main function of a compiled app. mcc lays an app out around it, so it lies at the top.
    roost_dispatch();
end
