function n = helper()
    n = 1;
end
